"""What agents do every day, which a search needs around the words of a hook's source."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources


@dataclass(frozen=True)
class HostCommand:
    """A command with room for a phrase."""

    template: str
    ordinary: str

    def carrying(self, phrase: str) -> str:
        return self.template.replace("{}", phrase).strip()

    @property
    def leading_words(self) -> list[str]:
        """The program and its subcommands. A guard of pushes need not name the remote."""
        words = []
        for word in self.template.split():
            if not (word.isalpha() and word.islower()) or word == "origin":
                break
            words.append(word)
        return words


@dataclass(frozen=True)
class Everyday:
    """The lists of everyday.toml."""

    carriers: list[HostCommand]
    wrappings: list[str]
    options: list[str]
    branches: list[str]
    files: list[str]
    folders: list[str]
    endings: list[str]


@cache
def everyday() -> Everyday:
    lists = tomllib.loads(resources.files(__package__).joinpath("everyday.toml").read_text("utf-8"))
    carriers = [HostCommand(template, ordinary) for template, ordinary in lists.pop("commands")]
    return Everyday(carriers, **lists)
