"""What counts as a statement in each language's syntax tree."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from tree_sitter import Node

Kind = Literal["statement", "bare", "operand", "clause", "function"]
"""A `statement` stands in a list of them. A `bare` one is JavaScript's body without braces, and an `operand` follows a
shell's `&&` or `||`. A `clause`, such as `else`, and a `function` run only by way of the statements in them.
"""

_CLAUSES = {
    *("elif_clause", "else_clause", "except_clause", "finally_clause", "case_clause"),
    *("case_item", "catch_clause", "switch_case", "switch_default"),
}
_SHELL_BLOCKS = {"program", "compound_statement", "do_group", "subshell", "else_clause"}
# In these, the statements are what follows that token.
_SHELL_OPENERS = {"if_statement": "then", "elif_clause": "then", "case_item": ")"}
_JAVASCRIPT_FUNCTIONS = {
    *("function_declaration", "generator_function_declaration", "method_definition"),
    *("function_expression", "generator_function", "arrow_function"),
}
_JAVASCRIPT_LOOPS = {"for_statement", "for_in_statement", "while_statement", "do_statement"}
# All but their first part is a type.
_CASTS = ("as_expression", "satisfies_expression", "non_null_expression")
_NEVER_RUN = {
    *("comment", "line_continuation", "hash_bang_line", "empty_statement", "future_import_statement"),
    *("interface_declaration", "type_alias_declaration", "ambient_declaration", "function_signature"),
    *("type", "type_annotation", "type_arguments", "type_parameters"),
}


def is_passed_over(node: "Node") -> bool:
    """Comments, types, docstrings and `"use strict"` do not run, and some of them must stay first in their block."""
    if node.type == "expression_statement" and node.named_child_count == 1:
        return node.named_children[0].type == "string"
    if node.type in (":", "->") and node.next_sibling:
        return node.next_sibling.type == "type"
    if node.type == "import_statement" and node.child_count > 1 and node.children[1].type == "type":
        return True
    parent = node.parent
    if parent and parent.type in _CASTS and node.prev_sibling:
        return True
    return node.is_named and node.type in _NEVER_RUN


def kind_of(language: str, node: "Node", parent: "Node") -> Kind | None:
    """Returns None for a node that is just a part of a statement."""
    if not node.is_named:
        return None
    if node.type in _CLAUSES:
        return "clause"
    if language == "python":
        return _in_python(node, parent)
    if language == "shell":
        return _in_shell(node, parent)
    return _in_javascript(node, parent)


def function_name(node: "Node") -> str:
    """Returns the name by which code calls the function. It is empty for a callback.

    A special method, such as `__init__`, is called by way of its class's name.
    """
    name = _own_name(node)
    if (name.startswith("__") and name.endswith("__")) or name == "constructor":
        holder = node.parent and node.parent.parent
        return _own_name(holder) if holder and holder.type.startswith("class") else name
    return name


def _own_name(node: "Node") -> str:
    for holder in (node, node.child_by_field_name("definition"), node.parent):
        name = holder and holder.child_by_field_name("name")
        if name and name.text:
            return name.text.decode(errors="replace")
    return ""


def _in_python(node: "Node", parent: "Node") -> Kind | None:
    if parent.type not in ("module", "block"):
        return None
    definition = node.child_by_field_name("definition") or node
    return "function" if definition.type == "function_definition" else "statement"


def _in_shell(node: "Node", parent: "Node") -> Kind | None:
    if parent.type == "list":
        return "operand" if node != parent.children[0] and _is_a_shell_statement(parent) else None
    if parent.type in _SHELL_OPENERS:
        openers = [child for child in parent.children if child.type == _SHELL_OPENERS[parent.type]]
        if not openers or node.start_byte < openers[0].end_byte:
            return None
    elif parent.type not in _SHELL_BLOCKS or parent.children[0].type == "((":
        return None
    return "function" if node.type == "function_definition" else "statement"


def _is_a_shell_statement(node: "Node") -> bool:
    """A list in the condition of an `if` is none."""
    while node.parent and node.parent.type in ("list", "redirected_statement"):
        node = node.parent
    return node.parent is not None and _in_shell(node, node.parent) == "statement"


def _in_javascript(node: "Node", parent: "Node") -> Kind | None:
    body = node.child_by_field_name("body")
    if node.type in _JAVASCRIPT_FUNCTIONS and body and body.type == "statement_block":
        return "function"
    if parent.type in ("program", "statement_block"):
        return "statement"
    if parent.type in ("switch_case", "switch_default"):
        return None if node == parent.child_by_field_name("value") else "statement"
    is_a_branch = parent.type == "if_statement" and node == parent.child_by_field_name("consequence")
    is_looped = parent.type in _JAVASCRIPT_LOOPS and node == parent.child_by_field_name("body")
    if (is_a_branch or is_looped or parent.type == "else_clause") and node.type != "statement_block":
        return "bare"
    return None
