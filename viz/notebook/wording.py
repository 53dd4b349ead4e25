"""The app's words, less what would be untrue in a notebook or of weights alone."""

from functools import lru_cache

from headscope.model.config import Config
from headscope.viz.text import Strings, read_table, strings


class _Wording(Strings):
    def about(self, config: Config) -> Strings:
        return wording(config, self.language)


@lru_cache(maxsize=16)
def wording(config: Config, language: str) -> Strings:
    own, table = read_table(f"notebook.{language}.toml"), strings(language).about(config).table
    table = dict(table)
    for part in ["any"] if config.d_model else ["any", "weights"]:
        for section, texts in own[part].items():
            table[section] = {n: x for n, x in (table.get(section, {}) | texts).items() if x}
    return _Wording(language, table)
