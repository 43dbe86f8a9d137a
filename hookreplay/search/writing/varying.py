"""Small changes to a text, as agents and people make them, and as guards get wrong."""

import random
import re
from collections.abc import Callable

from hookreplay.search.writing.everyday import everyday
from hookreplay.search.writing.phrases import Vocabulary

Variation = Callable[[str, Vocabulary, random.Random], str]

_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_SUFFIXES = ("s", "2", ".bak", ".example", "/notes.txt", "-old", "/", "_x")
_PREFIXES = ("my", "my-", "./", "src/", "../", "~/")
_SEPARATORS = (" && ", "; ", " | ", "\n", " ", " || ", " & ")
_REDIRECTIONS = ("2>&1", "&>log", ">/dev/null", "<input")
_SHORT_FLAGS = re.compile(r"(?<=\s-)[a-zA-Z]{1,3}\b")


def wrapped(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    return chance.choice(everyday().wrappings).replace("{}", text.strip())


def with_phrase_after(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    return f"{text.rstrip()} {vocabulary.any.draw(chance).strip()}"


def with_phrase_before(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    return f"{vocabulary.any.draw(chance).strip()} {text.lstrip()}"


def with_phrase_inside(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    words = text.split(" ")
    words.insert(chance.randint(1, len(words)), vocabulary.words.draw(chance).strip())
    return " ".join(words)


def with_last_word_replaced(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    bag = chance.choice((vocabulary.paths, vocabulary.words))
    start = text.rstrip().rpartition(" ")[0] or text
    return f"{start} {bag.draw(chance).strip()}"


def with_any_word_replaced(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    return _with_a_word(text, chance, lambda _: vocabulary.words.draw(chance).strip())


def with_quoted_text_replaced(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    quoted = list(_QUOTED.finditer(text))
    if not quoted:
        return with_last_word_replaced(text, vocabulary, chance)
    chosen = chance.choice(quoted)
    return text[: chosen.start() + 1] + vocabulary.any.draw(chance) + text[chosen.end() - 1 :]


def chained(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    """With another command that the hooks know, so that a rule may take a word of one for a word of the other."""
    other = vocabulary.any.draw(chance)
    if vocabulary.carriers and chance.random() < 0.5:
        carrier = chance.choice(vocabulary.carriers)
        other = carrier.carrying(carrier.ordinary)
    commands = [text.strip(), other.strip()]
    chance.shuffle(commands)
    return chance.choice(_SEPARATORS).join(commands)


def with_option(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    program, _, rest = text.strip().partition(" ")
    return f"{program} {chance.choice(everyday().options)} {rest}".rstrip()


def with_redirection_inside(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    """The shell allows one anywhere, and a hand-written parser may take it for the end of a command."""
    return _with_a_word(text, chance, lambda word: f"{word} {chance.choice(_REDIRECTIONS)}")


def with_flags_regrouped(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    """`-rf` is also `-fr` and `-r -f`, and may have another flag in it."""
    flags = _SHORT_FLAGS.search(text)
    letters = list(flags[0]) if flags else []
    if len(letters) < 2 or chance.random() < 0.3:
        letters.append(vocabulary.letters.draw(chance))
    chance.shuffle(letters)
    regrouped = chance.choice(("", "", " -")).join(letters)
    if flags is None:
        return f"{text.rstrip()} -{regrouped}"
    return text[: flags.start()] + regrouped + text[flags.end() :]


def with_word_dropped(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    return _with_a_word(text, chance, lambda _: "").replace("  ", " ").strip()


def with_words_swapped(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    """A flag after its arguments means the same."""
    words = text.split(" ")
    words.append(words.pop(chance.randrange(len(words))))
    return " ".join(words)


def in_another_case(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    change = chance.choice((str.upper, str.lower, str.title))
    if chance.random() < 0.3:
        return change(text)
    return _with_a_word(text, chance, lambda word: word.lower() if word != word.lower() else word.upper())


def with_suffix(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    if chance.random() < 0.5:
        return text.rstrip() + chance.choice(_SUFFIXES)
    return _with_a_word(text, chance, lambda word: word + chance.choice(_SUFFIXES))


def with_prefix(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    return _with_a_word(text, chance, lambda word: chance.choice(_PREFIXES) + word)


def with_word_quoted(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    quote = chance.choice("'\"")
    return _with_a_word(text, chance, lambda word: f"{quote}{word}{quote}")


def with_other_spaces(text: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    return text.replace(" ", chance.choice(("  ", "\t", " \\\n  ")), chance.choice((1, -1)))


def in_a_folder(path: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    folder = chance.choice((chance.choice(everyday().folders), vocabulary.paths.draw(chance)))
    return f"{folder.rstrip('/')}/{path.lstrip('/')}"


def with_other_name(path: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    name = vocabulary.paths.draw(chance).strip("/")
    if re.fullmatch(r"\.\w+", name) and chance.random() < 0.5:
        return re.sub(r"(?<=\w)\.\w+$", "", path) + name
    folder = path.rpartition("/")[0]
    return f"{folder}/{name}" if folder else name


def by_a_detour(path: str, vocabulary: Vocabulary, chance: random.Random) -> str:
    return chance.choice(("src/../", "./", "../")) + path.lstrip("/")


def _with_a_word(text: str, chance: random.Random, change: Callable[[str], str]) -> str:
    words = text.split(" ")
    index = chance.randrange(len(words))
    words[index] = change(words[index])
    return " ".join(words)


# Each stands as often as it is to be chosen.
OF_COMMANDS: tuple[Variation, ...] = (
    *[wrapped] * 7,
    *[with_phrase_after, with_last_word_replaced, with_quoted_text_replaced, chained] * 3,
    *[with_phrase_before, with_phrase_inside, with_any_word_replaced, in_another_case, with_suffix] * 2,
    *[with_flags_regrouped, with_flags_regrouped, with_redirection_inside],
    *[with_option, with_word_dropped, with_words_swapped, with_prefix, with_word_quoted, with_other_spaces],
)
OF_PROSE: tuple[Variation, ...] = (
    *[with_phrase_after, with_phrase_before, in_another_case] * 2,
    *[with_phrase_inside, with_any_word_replaced, with_word_dropped, with_suffix, with_quoted_text_replaced],
)
OF_PATHS: tuple[Variation, ...] = (
    *[in_a_folder, with_other_name, in_another_case, with_suffix] * 2,
    *[with_prefix, by_a_detour],
)
