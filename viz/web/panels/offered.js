/** An exported page shows no control that it cannot answer. */

/** @import {Changes, Panel} from "./renderer.js" */

/** @param {Panel[]} panels @param {(changes: Changes) => boolean} can @returns {Panel[]} */
export function offered(panels, can) {
  const works = (/** @type {Panel} */ { changes, pressed }) => !changes || pressed || can(changes);
  return panels.flatMap((panel) => {
    switch (panel.type) {
      case "Button":
        return !panel.changes || can(panel.changes) ? panel : [];
      case "Entry":
        return can({ [panel.name]: `${panel.value}.` }) ? panel : [];
      case "Slider": {
        const other = panel.values.find((/** @type {number} */ each) => each !== panel.value);
        return can({ [panel.name]: other }) ? panel : [];
      }
      case "Menu": {
        const options = panel.options.filter(works);
        if (options.length > 1) return { ...panel, options };
        // What is chosen still says what the picture shows.
        return options[0]?.changes ? { type: "Text", style: "label", text: options[0].label } : [];
      }
      case "Group": {
        const isGrid = panel.style === "aside" && panel.children.at(-1).style === "grid";
        const buttons = (isGrid ? panel.children.at(-1) : panel).children.filter(
          (/** @type {Panel} */ each) => each.changes,
        );
        const isDead = !buttons.some(
          (/** @type {Panel} */ each) => !each.pressed && can(each.changes),
        );
        return (isGrid || panel.style === "choice") && isDead ? [] : panel;
      }
      default:
        return panel;
    }
  });
}
