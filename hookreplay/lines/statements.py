"""A script as a tree of statements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hookreplay.lines import grammars
from hookreplay.support.languages import GRAMMARS, syntax_tree

if TYPE_CHECKING:
    from tree_sitter import Node

# A file with a longer line is a bundle, whose lines mean nothing to its author.
_LONGEST_LINE = 5000
_LEAD_IN_BYTES = 40
# A formatter adds and removes these.
_PUNCTUATION = {"shell": {";", "}"}}
_USUAL_PUNCTUATION = {"(", ")", ",", ";", "{", "}", "'", '"', "string_end"}
# With the brackets gone, these nodes show what goes with what.
_GROUPINGS = (
    *("_operator", "binary_expression", "unary_expression", "argument_list", "arguments", "concatenated_string"),
    *("tuple", "set", "object_pattern", "conditional_expression", "ternary_expression", "await_expression"),
    "expression_list",
)
_TEXTS = ("string_content", "string_fragment")
# The children of these nodes, such as a string's escapes, leave out the text between them.
_TAKEN_WHOLE = (*_TEXTS, "format_specifier", "heredoc_body")
_ESCAPED_QUOTE = re.compile(r"""(?<!\\)\\(['"])""")
# As in `= require("fs")` and `= require("fs").promises`, where nothing is called besides.
_REQUIRES = re.compile(r"= require\([^()]*\)(?:\.\w+)*;?$")
_NAMES = ("identifier", "variable_name", "word")
_BINDERS = (
    *("assignment", "variable_assignment", "variable_declarator", "for_statement", "for_in_statement"),
    *("function_definition", "function_declaration", "parameters", "formal_parameters", "typed_parameter"),
)


@dataclass(eq=False)
class Statement:
    """Its *head* is all of it but the statements within it: for an `if`, that is the condition."""

    script: "Script" = field(repr=False)
    kind: grammars.Kind
    parent: "Statement | None"
    start: int
    end: int
    """`start` and `end` are offsets in bytes."""
    line: int
    last_line: int
    """The head stands on these lines, which count from 1."""
    name: str = ""
    """Only a function has a name."""
    lead_in: str = ""
    """What stands in front of an operand, such as `&&`, or of a function, such as `promise.catch(`."""
    head: str = ""
    tokens: list[str] = field(default_factory=list)
    """These are the tokens of the head alone."""
    children: list["Statement"] = field(default_factory=list)

    @property
    def body(self) -> list["Statement"]:
        """The statements that run once its head lets them. An `else` is not among them."""
        return [child for child in self.children if child.kind in ("statement", "bare")]

    @property
    def is_an_import(self) -> bool:
        return self.head.startswith(("import ", "from ")) or bool(_REQUIRES.search(self.head))

    def with_descendants(self) -> Iterator["Statement"]:
        pending = [self]
        while pending:
            statement = pending.pop()
            yield statement
            pending += reversed(statement.children)

    def with_ancestors(self) -> Iterator["Statement"]:
        """Yields the statement, and then those around it from the nearest outward."""
        statement: Statement | None = self
        while statement:
            yield statement
            statement = statement.parent


@dataclass(eq=False)
class Script:
    language: str
    source: bytes
    statements: list[Statement] = field(default_factory=list)
    """Nested statements are here too, in the order in which they start."""
    bound_names: set[str] = field(default_factory=set)
    """The script defines variables and functions with these names."""
    _naming: dict[str, list[Statement]] = field(default_factory=dict)

    def statements_naming(self, name: str) -> list[Statement]:
        """The answer is kept, since each changed line that did not run asks again."""
        if name not in self._naming:
            mention = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
            texts = ((part, " ".join(part.tokens)) for part in self.statements)
            self._naming[name] = [part for part, text in texts if name in text and mention.search(text)]
        return self._naming[name]

    @property
    def top_level(self) -> list[Statement]:
        return [statement for statement in self.statements if statement.parent is None]


def parse(language: str, text: str) -> Script | None:
    """Returns None for a script whose lines cannot be traced."""
    if language not in GRAMMARS or max(map(len, text.split("\n"))) > _LONGEST_LINE:
        return None
    script = Script(language, text.encode(errors="surrogateescape"))
    root, is_whole = syntax_tree(language, script.source)
    if not is_whole or root.is_error or any(child.is_error for child in root.children):
        return None
    # In place of a node, None stands for the end of a grouping.
    pending: list[tuple[Node | None, Node, Statement | None]] = [(child, root, None) for child in root.children[::-1]]
    while pending:
        node, parent, statement = pending.pop()
        if node is None and statement:
            statement.tokens.append(")")
        if node is None or grammars.is_passed_over(node):
            continue
        if kind := grammars.kind_of(language, node, parent):
            statement = _add_statement(script, kind, node, statement)
        if statement and node.type.endswith(_GROUPINGS):
            statement.tokens.append("tuple" if node.type == "expression_list" else node.type)
            pending.append((None, node, statement))
        if node.children and not node.is_error and node.type not in _TAKEN_WHOLE:
            pending += [(child, node, statement) for child in reversed(node.children)]
        elif statement:
            _add_token(script, node, parent, statement)
    for statement in script.statements:
        head_end = statement.children[0].start if statement.children else statement.end
        statement.head = " ".join(script.source[statement.start : head_end].decode(errors="replace").split())
    return script


def _add_statement(script: Script, kind: grammars.Kind, node: "Node", parent: Statement | None) -> Statement:
    line = node.start_point[0] + 1
    statement = Statement(script, kind, parent, node.start_byte, node.end_byte, line, last_line=line)
    if kind == "function":
        statement.name = grammars.function_name(node)
        lead_in_start = max(statement.start - _LEAD_IN_BYTES, 0)
        statement.lead_in = script.source[lead_in_start : statement.start].decode(errors="replace")
    if kind == "operand" and node.parent:
        statement.lead_in = node.parent.children[1].type
    if node.next_sibling and node.next_sibling.type == "&":
        statement.tokens.append("&")
    if parent:
        parent.children.append(statement)
    script.statements.append(statement)
    return statement


def _add_token(script: Script, node: "Node", parent: "Node", statement: Statement) -> None:
    text = script.source[node.start_byte : node.end_byte].decode(errors="replace")
    if not statement.children:
        statement.last_line = max(statement.last_line, node.end_point[0] + 1)
    if node.type in _TEXTS:
        # The quote keeps a text from being taken for a name that is spelled alike.
        statement.tokens.append("'" + _ESCAPED_QUOTE.sub(r"\1", text))
    elif node.type == "string_start":
        # An `r` in front matters only to a backslash.
        prefixes = "br" if b"\\" in script.source[parent.start_byte : parent.end_byte] else "b"
        statement.tokens += [f"prefix {letter}" for letter in prefixes if letter in text.lower()]
    elif node.type not in _PUNCTUATION.get(script.language, _USUAL_PUNCTUATION):
        # To a shell, `${name}` is `$name`.
        statement.tokens.append("$" if node.type == "${" else text)
    # To a shell, a space after `=` or none before `]` is more than layout.
    if node.type == "=" and parent.parent and parent.parent.type == "command":
        statement.tokens.append("for one command")
    is_closing_a_test = parent.type == "test_command" and text.startswith("]")
    if is_closing_a_test and not script.source[node.start_byte - 1 : node.start_byte].isspace():
        statement.tokens.append("without a space")
    assigned = (parent.child_by_field_name("right"), parent.child_by_field_name("value"))
    if node.type in _NAMES and parent.type in _BINDERS and node not in assigned:
        script.bound_names.add(text)
