"""Runs the chosen parts, and prints each figure as it is measured."""

import argparse
import os
import platform
from pathlib import Path

from benchmarks import (
    crowd,
    handout,
    harness,
    inference,
    interaction,
    notebook,
    one_stack,
    peer,
    pictures,
)

# These only measure a server from outside, so it may be another checkout's.
COMPARABLE = {
    "start": interaction.starting,
    "enter": interaction.entering,
    "hall": crowd.whole_hall,
    "gpt-class": crowd.class_on_gpt,
    "switching": interaction.switching,
    "one-stack": one_stack.using,
    "crowd": crowd.smaller_crowds,
    "trickle": crowd.spread_out,
    "find-a-head": crowd.finding_heads,
    "presenter": crowd.presenting,
    "memory": crowd.memory,
}
PARTS = COMPARABLE | {
    "interaction": interaction.using,
    "motion": interaction.motion,
    "lengths": interaction.lengths,
    "pictures": pictures.on_new_sentences,
    "handout": handout.using,
    "webkit": handout.in_webkit,
    "inference": inference.against_transformers,
    "bertviz": peer.against_bertviz,
    "one-stack-bertviz": one_stack.against_bertviz,
    "notebook": notebook.against_bertviz,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument(
        "--beside",
        type=Path,
        metavar="CHECKOUT",
        help=f"measure that checkout too, in turn with this one, for {', '.join(COMPARABLE)}",
    )
    parser.add_argument("--rounds", type=int, default=1, help="how often to run each part")
    given = parser.parse_args()
    if unknown := set(given.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    if given.beside and not (given.beside / "headscope" / "__main__.py").is_file():
        parser.error(f"{given.beside} is not a checkout of Headscope")

    print(f"{platform.platform()}, {os.cpu_count()} cores\n")
    print("| Measure | Checkout | Result |\n|---|---|---|")
    for name in given.parts or PARTS:
        checkouts = [("this", harness.THIS_CHECKOUT)]
        if given.beside and name in COMPARABLE:
            checkouts.append(("beside", given.beside.resolve()))
        for _ in range(given.rounds):
            for label, folder in checkouts:
                harness.checkout = folder
                for measure, result in PARTS[name]():
                    print(f"| {measure} | {label} | {result} |", flush=True)
            checkouts.reverse()  # so that a drift in the machine's speed favours neither


if __name__ == "__main__":
    main()
