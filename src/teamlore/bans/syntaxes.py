"""How comments and strings are written in the commonest languages.

Pygments needs about 250 ms for 2,000 lines of Python, which a hook does not have. These tables name only what is not
code. Each pattern starts with a plain character, so that the search skips the code in between at once.
"""

from teamlore.tuples import NamedTuple


class Template(NamedTuple):
    """A string that holds expressions."""

    opening: str
    closing: str
    expression: str
    escape: str = r"\\."


class Syntax(NamedTuple):
    comments: tuple[str, ...]
    strings: tuple[str, ...]
    templates: tuple[Template, ...] = ()


_SLASHES = (r"//[^\n]*", r"/\*.*?(?:\*/|\Z)")
_NESTED = (r"//[^\n]*", r"/\*(?:/\*.*?(?:\*/|\Z)|[^*]|\*(?!/))*+(?:\*/)?")
_HASH = r"#[^\n]*"
_LINE = tuple(rf"{quote}(?<!\\{quote})(?:[^{quote}\\\n]++|\\\r?.)*+{quote}" for quote in "\"'")
_LINES = tuple(rf"{quote}(?:[^{quote}\\]++|\\.)*+{quote}?" for quote in "\"'")
_TRIPLE = tuple(rf"{quote * 3}(?:[^{quote}\\]++|\\.|{quote}(?!{quote * 2}))*+(?:{quote * 3})?" for quote in "\"'")
_CHARACTER = r"'(?:[^'\\]|\\.[^'\n]{0,8})'"
# A slash divides after a value, and opens a regular expression anywhere else.
_NO_VALUE = r"(?:(?<=[(,=:\[!&|?{;~\n]/)|(?<=[(,=:\[!&|?{;~> \t][ \t]/)(?! )|(?<=return /)|(?<=when /)|(?<=if /))"
_EXPRESSION = rf"/{_NO_VALUE}(?:[^/\\\[\n]++|\\[^\n]|\[(?:[^\]\\\n]|\\[^\n]){{0,500}}+\]){{1,500}}+/"
_JSX_TEXT = r">(?<=[\w\"'}/]>)[^<>{};=\"`]++(?=</(?!script))"
# Code can stand between a `>` and a tag or a brace too, so there the text must look like a sentence.
_JSX_LEAD = r">(?<=[\w\"'}/]>)(?:\s*+[A-Z]|[a-z])[^<>{};=\"`()&|]*+(?=<[A-Za-z]|\{)"


def _f_string(quote: str) -> Template:
    prefixes = "|".join(rf"(?<=\b{prefix}{quote})" for prefix in ("[fFtT]", "[fFtT][rR]", "[rR][fFtT]"))
    closing = quote if len(quote) == 3 else quote + r"|\n"
    return Template(f"{quote}(?:{prefixes})", closing, r"\{", r"\{\{|\\N\{[A-Z -]+\}|\\\r?[^{]")


def _percent(opening: str, closing: str) -> str:
    inside = rf"[^\{opening}\{closing}]"
    return rf"%(?<![\w)\]]%)[qQwWiIrx]?\{opening}(?:{inside}|\{opening}{inside}*+\{closing})*+\{closing}"


FORMAT_SPEC = Template("", r"\}|\n", r"\{")
PYTHON = Syntax((_HASH, r"\\\r?\n"), (*_TRIPLE, *_LINE), tuple(map(_f_string, ('"""', "'''", '"', "'"))))
JAVASCRIPT = Syntax(
    (*_SLASHES, r"<!--.*?(?:-->|\Z)"), (*_LINE, _EXPRESSION, _JSX_TEXT, _JSX_LEAD), (Template("`", "`", r"\$\{"),)
)
GO = Syntax(_SLASHES, (*_LINE, "`[^`]*`?"))
RUST = Syntax(
    _NESTED,
    (r'r(?<![^\Wbc]r)(?P<marks>#*+)".*?(?:"(?P=marks)|\Z)', _LINES[0], _CHARACTER),
)
RUBY = Syntax(
    (_HASH, r"=(?<![^\n]=)begin\b.*?(?:\n=end|\Z)", r"\n__END__\b.*"),
    (
        r"\$['\"`]",
        r"<<[~-]?'(?P<raw>\w+)'.*?(?:\n[ \t]*(?P=raw)\b|\Z)",
        _LINES[1],
        _EXPRESSION,
        *(_percent(*pair) for pair in ("()", "[]", "{}")),
    ),
    (
        Template('"', '"', r"#\{"),
        Template("`", "`", r"#\{"),
        Template(r'<<(?<![\w)\]]<<)(?:[~-]|(?="?[A-Z]))"?(?P<tag>\w+)[^\n]*', r"\n[ \t]*TAG(?=\r?\n|\Z)", r"#\{"),
    ),
)
ERB = RUBY._replace(comments=(r"(?:\A(?!<%).|%>).*?(?:<%|\Z)", r"#(?<=<%#).*?(?=%>|\Z)", r"#(?:(?!%>)[^\n])*"))
C = Syntax(_SLASHES, (r'R"(?P<marks>\w*)\(.*?(?:\)(?P=marks)"|\Z)', _LINE[0], _CHARACTER))
JAVA = Syntax(_SLASHES, (_TRIPLE[0], *_LINE))
KOTLIN = Syntax(_SLASHES, (_TRIPLE[1], _LINE[1]), (Template('"""', '"""', r"\$\{"), Template('"', r'"|\n', r"\$\{")))

BY_SUFFIX = {
    suffix: syntax
    for suffixes, syntax in (
        ("py pyi pyw pyx", PYTHON),
        ("js jsx mjs cjs ts tsx mts cts vue svelte astro", JAVASCRIPT),
        ("go", GO),
        ("rs", RUST),
        ("rb rake gemspec ru gemfile rakefile", RUBY),
        ("erb", ERB),
        ("c h cc cpp cxx hpp hh", C),
        ("java", JAVA),
        ("kt kts groovy gradle scala sbt", KOTLIN),
    )
    for suffix in suffixes.split()
}
BY_INTERPRETER = {"python": "py", "uv run": "py", "node": "js", "deno": "ts", "bun": "ts", "ruby": "rb", "sh": "sh"}
