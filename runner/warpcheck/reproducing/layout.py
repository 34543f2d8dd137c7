"""Splits C++ into its top-level declarations, and lays each out with one statement a line. Expanded macros and
C-Vise's output have no layout of their own. Only white space changes."""

import re
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""^[ \t]*\#(?:\\\n|.)*|//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\\n])*'|\w+|\S""", re.MULTILINE
)
_TYPE_DEFINITION = re.compile(r"^(template\s*<.*>\s*|typedef\s+)?(struct|class|union|enum)\b.*(?<!\))$")


def tokens_of(source: str) -> list[str]:
    return [token.strip() for token in _TOKEN.findall(source)]


@dataclass
class _Page:
    declarations: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    line: str = ""
    blocks: list[str] = field(default_factory=list)  # what comes before each open one
    brackets: int = 0  # open ones, in which no line ends

    def end_line(self) -> None:
        if self.line:
            self.lines.append("  " * len(self.blocks) + self.line.strip())
        self.line = ""

    def end_statement(self) -> None:
        self.end_line()
        if self.lines and not self.blocks:
            self.declarations.append("\n".join(self.lines))
            self.lines = []

    def open_block(self) -> None:
        head = self.line.strip()
        self.line = f"{head} {{"
        self.end_line()
        self.blocks.append(head)

    def close_block(self, following: str) -> None:
        self.end_line()
        self.line = "}"
        head = self.blocks.pop()
        if not head or not (_TYPE_DEFINITION.search(head) or following in (";", ",", "(", "else")):
            self.end_statement()


def _holds_statements(tokens: list[str], opening: int) -> bool:
    """As opposed to an initialiser list."""
    depth = 0
    for token in tokens[opening:]:
        depth += {"{": 1, "}": -1}.get(token, 0)
        if token == ";" or not depth:
            return token == ";" or tokens[opening - 1] in (")", "const")
    return False


def declarations_of(source: str) -> list[str]:
    page, tokens = _Page(), tokens_of(source)
    for index, found in enumerate(_TOKEN.finditer(source)):
        token = tokens[index]
        if token.startswith(("#", "//")):
            page.end_line()
            page.line = token
            page.end_statement()
        elif token == "{" and not page.brackets and _holds_statements(tokens, index):
            page.open_block()
        elif token == "}" and not page.brackets and page.blocks:
            page.close_block("".join(tokens[index + 1 : index + 2]))
        else:
            spaced = source[found.start() - 1].isspace() and token not in ";,)" and not page.line.endswith("(")
            page.line += f" {token}" if spaced else token
            page.brackets += (token in "([{") - (token in ")]}")
            if page.line.strip() == ";" and index and tokens[index - 1] in ";}":
                page.line = ""  # an empty statement that a macro left
            elif token == ";" and not page.brackets:
                page.end_statement()
    page.blocks.clear()
    page.end_statement()
    return page.declarations


def laid_out(source: str) -> str:
    return "".join(f"{declaration}\n" for declaration in declarations_of(source))
