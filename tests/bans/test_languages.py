import io
import random
import sysconfig
import tokenize
from pathlib import Path

import pytest

from teamlore.bans import code, dependencies, lexing
from teamlore.text.shell import commands

POM = "<dependency>\n<groupId>com.google.guava</groupId>\n<artifactId>guava</artifactId>\n</dependency>"
EXCLUDED = "<dependency><artifactId>a</artifactId><exclusions><artifactId>guava</artifactId></exclusions></dependency>"
DEPENDENCIES = [
    ("requests", "pyproject.toml", '[project]\nname="requests"\ndependencies=[\n # requests\n "Requests[a]>=2"]', [5]),
    ("requests", "pyproject.toml", '[project]\nkeywords=["requests"]\n[tool.x]\ndependencies=["requests"]', []),
    ("requests", "pyproject.toml", '\ufeff[tool.poetry.group.dev.dependencies]\r\nrequests = "^2"\r\n', [2]),
    ("requests", "pyproject.toml", '[project]\ndependencies = ["a" "requests>=2"', [2]),
    ("a_b", "requirements/dev.txt", "# a-b\na-b-c\n-r a-b\nA.B==1 # x\n-e git+https://x/y#egg=a-b", [4, 5]),
    ("requests", "setup.py", 'R = ["requests"]\nsetup(name="requests", extras_require={"requests": R})', [1]),
    ("six", "setup.cfg", "[metadata]\nname = six\n[options]\ninstall_requires =\n  a\n  six>1\n", [6]),
    ("six", "environment.yml", "channels:\n- six\ndependencies:\n- pip:\n  - six==1\n", [5]),
    ("PyYAML", "a.py", "import os, yaml as y\nfrom yaml.a import (\n b)\nfrom . import yaml\nimport yamlx", [1, 2]),
    ("six", "a.py", '"""\nimport six\n"""\nfrom .six import a\nfrom a import six\nimport_module("six.b")', [6]),
    ("six", "a.py", "raise A from b\nimport a, \\\n six\nif a: from six import *", [2, 4]),
    ("six", "bin/tool", "#!/usr/bin/env python3\nimport six", [2]),
    ("six", "a.py", '# /// script\n# dependencies = [\n#   "a",\n#   "six<2",\n# ]\n# ///\n# "six"', [4]),
    ("six", "Dockerfile", "FROM a\n# pip install six\nRUN a && pip install \\\n six\nRUN pip uninstall six", [3]),
    ("a", ".github/workflows/ci.yml", "- name: npm i a\n- run: npm i a\n- run: |\n    npm i a", [2, 4]),
    ("six", "a.sh", "cat <<EOF\npip install six\nEOF\necho pip install six\n  pip install six", [5]),
    ("six", "README.md", "import six", []),
    ("google-cloud-storage", "a.py", "from google.cloud import storage\nfrom google.cloud import pubsub", [1]),
    ("moment", "package.json", '{"scripts": {"moment": "x"},\n"devDependencies": {\n"m": "npm:moment@2"}}', [3]),
    ("lodash", "a.ts", "import {\n a, b } from 'lodash/fp'\nimport './lodash'\nimport 'lodash-es'", [2]),
    ("@a/b", "a.js", "x = require('@a/b')\nawait import(`@a/b/c`)\nexport * from '@a/b'\n// import '@a/b'", [1, 2, 3]),
    ("a", "a.ts", "import b, * as c from 'a'\nimport{d}from'a'\nimport e = require('a')\nimport 'a'", [1, 2, 3, 4]),
    ("a", "a.vue", "<p>import 'a'</p>\n<script>\nimport b from 'a'\nb = [...require('a')]\n</script>", [3, 4]),
    ("a", "a.vue", "<script>\nimport b from 'a'\n</script>", [2]),
    ("six", "pyproject.toml", '[project]\ndescription = "dependencies: six"\ndependencies = ["six"]', [3]),
    ("a", "a.js", "export default 'a'\nx = \"require('a')\"\ny.require('a')\nimport type T from 'a'", [4]),
    ("x.io/a/b", "go.mod", "module x.io/a/b\nrequire (\n x.io/a/b/v2 v2.0.0\n x.io/a/bc v1.0.0\n)", [3]),
    ("x.io/a/b", "go.mod", "require x.io/a/b v1.0.0 // indirect\nexclude x.io/a/b v1.1.0", []),
    ("logrus", "a.go", 'import (\n "fmt"\n l "x.io/s/logrus/hooks"\n)\nvar a = "x.io/s/logrus"', [3]),
    ("a-b", "Cargo.toml", "[features]\na-b = []\n[target.'cfg(unix)'.dependencies]\nc = { package = 'a_b' }", [4]),
    ("a-b", "a.rs", "use {std::fmt, a_b::C};\nuse crate::a_b::D;\nfn f<'a>() { a_b::g(); x::a_b::g() }", [1, 3]),
    ("time", "a.rs", "use std::{time, fmt};\nfn f() { time::Instant::now(); }", []),
    ("pry", "Gemfile", "# gem 'pry'\ngem 'pry-rails'\ngem \"pry\", require: false", [3]),
    ("activerecord", "a.rb", "require 'active_record/base'\nrequire_relative 'active_record'", [1]),
    ("com.google.guava:guava", "pom.xml", f"<!-- {POM} -->\n{POM}", [7]),
    ("guava", "pom.xml", EXCLUDED, []),
    ("g:a", "build.gradle", "api \"g:a:${v}\"\napi group: 'g', name: 'a'\nexclude group: 'g', module: 'a'", [1, 2]),
    ("g:a", "gradle/libs.versions.toml", '[libraries]\nx = { module = "g:a" }\ny = "h:a:1"', [2]),
    ("guava", "A.java", "import static com.google.common.base.A.b;\nimport com.google.gson.Gson;", [1]),
    ("gson", "A.java", "package com.acme.x;\nimport com.acme.gson.A;\nimport com.google.gson.*;", [3]),
    ("junit:junit", "A.java", "import org.junit.Test;\nimport org.junit.jupiter.api.Test;", [1]),
]
CODE = [
    ("float", "a.py", "f(float=1,\n float = 2)\nx: float = 1\n{a: 1, float: 2}\nf(float == a)", [3, 4, 5]),
    ("eval", "a.ts", "a = { eval: 1,\n eval: 2 }\nb = c ? eval : d", [3]),
    ("print", "a.py", "print (1) # print\n'print'\nprinter.print()\nf'{print(1):#x} print {{print}}'\npprint", [1, 4]),
    ("time.sleep", "a.py", "from time import sleep as z\nz(1)\nimport time as t\nt . sleep(1)\nq.sleep", [1, 2, 4]),
    ("time.sleep", "a.py", "from asyncio import sleep\nimport time\nsleep(1)\nuptime.sleep()", []),
    ('getenv("KEY")', "a.py", "getenv( 'KEY' )\ngetenv('OTHER')", [1]),
    ("console.log", "a.tsx", "`console.log ${console\n.log(`a`)}`\nx = /'/; console?.log('')", [1, 3]),
    ("console.log", "a.jsx", "<p>Don't console.log</p>\n/* console.log */", []),
    ("fs.rm", "a.js", "import { a, rm } from 'node:fs'\nconst f = require('fs')\nf.rm()", [1, 3]),
    (".unwrap()", "a.rs", '/* /* a */ .unwrap() */ r#"".unwrap()"#;\n\'"\'; a\n .unwrap( ); b.unwrap_or()', [3]),
    ("std::thread::sleep", "a.rs", "use std::{thread};\nthread::sleep(a);", [2]),
    ("panic(", "a.go", "a := `\npanic(`\npanic(1)", [3]),
    ("puts", "a.rb", 'a = <<~X\n puts #{puts 1}\n puts\nX\n%w[puts]\n=begin\nputs\n=end\nputs "a"', [2, 9]),
    ("Thread.sleep", "A.java", 'import static java.lang.Thread.sleep;\nString a = """\nThread.sleep""";', [1]),
    ("strcpy", "a.c", '// strcpy\nchar *a = "strcpy";\nvoid f() { strcpy(a, b); }', [3]),
    ("eval", "a.php", "<?php // eval\n$a = 'eval';\neval($a);", [3]),
    ("==", "a.js", "a === b\na !== b\na==b", [3]),
    ("puts", "a.rb", "a = 1<<BITS\nputs a", [2]),
    ("datetime.utcnow", "a.py", "from datetime import datetime as d\nd.utcnow()", [2]),
    ("eval", "a.sh", "# eval\necho 'eval'\neval x", [3]),
    ("print", "README.md", "```python\nprint(1)\n```", []),
    ("print", "a.css", "@media print { .print:hover { a: b } }", []),
    ("float", "a.scss", ".float { a: b;\n float: left }", [2]),
    ("!important", "a.css", "/* !important */\na { b: c !important }", [2]),
    ("var", "a.vue", "<script>var a</script>\n<style>a { b: var(--c) }</style>", [1]),
    ("print", "a.html", "<style>@media print {}</style>\n<script>print()</script>", [2]),
    ("print", "a.js", "a = { print: 1 }; job.print()\nwindow.print()", [2]),
    ("any", "a.tsx", "<p>Pick any <b>day</b> of {a}</p>\nb as any\nlet c: any\nPromise.any(d)", [2, 3]),
    ("print(", "a.ts", "class A { print(): void {} }\nx = { print() {} }\nif (a) print()\nelse print()", [3, 4]),
    ("DROP TABLE", "a.sql", "-- DROP TABLE\ndrop  table a", [2]),
    ("print", "a.rb", "send(:print)\nprint 1", [2]),
    ("print", "Makefile", "print:\n\techo print", []),
    ("float", "a.proto", "message A { bool float_ = 1;\nfloat print = 2; }", [2]),
    ("print", "a.graphql", "type A { print: Int }", []),
    ("print", "a.lua", "print 'a'", [1]),
    ("raw", "a.html.erb", "raw's <%# a\nraw %>\n<%= raw a # raw %> raw\n<% raw b %>", [3, 4]),
    ("sleep", "a.rb", "@sleep = 1\nsleep @sleep", [2]),
    ("System.out.println", "A.java", "a.forEach(System.out::println);", [1]),
    ("print", "A.java", "System.out.print(a);", []),
    ("breakpoint", "a.ts", "const breakpoint = 1\nf(breakpoint)", []),
    ("console.log", "a.tsx", "<p>Try console.log <b>now</b></p>\nif (a>b && console.log(c)) {}", [2]),
    ("print", "LICENSE", "print", []),
]


@pytest.mark.parametrize(("name", "path", "text", "lines"), DEPENDENCIES)
def test_a_dependency_is_found_where_it_is_declared_or_imported(name, path, text, lines):
    assert [line for line, _ in dependencies.uses(name, path, text)] == lines


@pytest.mark.parametrize(("banned", "path", "text", "lines"), CODE)
def test_code_is_found_in_code_only(banned, path, text, lines):
    assert sorted({line for line, _ in code.uses(banned, path, text)}) == lines


@pytest.mark.parametrize(
    ("name", "installing", "harmless"),
    [
        ("requests", "python3.12 -m pip install -U 'Requests[socks]>=2'", "pip install -r requests -t requests"),
        ("requests", "uv run --with a,requests b.py", "poetry install --with requests"),
        ("requests", "uv --directory a add --dev requests", "uv remove requests"),
        ("requests", "poetry add requests@^2", "poetry add --group requests requests-mock"),
        ("@a/b", "yarn workspace web add -D @a/b@1", "npm uninstall @a/b"),
        ("a", "pnpm add -w b@npm:a", "npm i -w a @types/a"),
        ("x.io/a/b", "go get -u x.io/a/b/v2@latest", "go get x.io/a/b@none"),
        ("a-b", "cargo +nightly add a_b@1", "cargo add c --features a-b"),
        ("pry", "bundle add pry", "bundle exec pry"),
        ("a", "mvn dependency:get -Dartifact=g:a:1", "mvn dependency:tree -Dincludes=g:a"),
    ],
)
def test_only_an_installer_installs(name, installing, harmless):
    assert any(dependencies.installs(name, each.words) for each in commands(installing))
    assert not any(dependencies.installs(name, each.words) for each in commands(harmless))


def test_a_version_bump_changes_nothing():
    before, after = (dependencies.uses("six", "requirements.txt", text) for text in ("six==1", "Six >= 2"))
    assert before == after != []


def test_a_manifest_tells_what_it_declares():
    manifest = ("web/package.json", '{"name": "c", "dependencies": {"a": "1", "b": "2"}}')
    assert dependencies.declared(*manifest) == ["a", "b"]
    assert dependencies.is_named("A", [manifest])
    assert not dependencies.is_named("c", [manifest])


@pytest.mark.parametrize("module", ["tokenize", "shlex", "textwrap"])
def test_the_names_in_python_code_are_those_that_python_sees(module):
    text = Path(sysconfig.get_path("stdlib"), f"{module}.py").read_text(encoding="utf-8")
    lines, masked = text.split("\n"), lexing.read("a.py", text).code
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        at = sum(map(len, lines[: token.start[0] - 1])) + token.start[0] - 1 + token.start[1]
        if token.type == tokenize.NAME:
            assert masked.startswith(token.string, at)
        elif token.type == tokenize.COMMENT:
            assert masked[at : at + len(token.string)].isspace()


def test_a_half_written_file_is_read_without_an_error():
    chance = random.Random(1)
    for check, cases in ((dependencies.uses, DEPENDENCIES), (code.uses, CODE)):
        for banned, path, text, _ in cases * 20:
            at = chance.randrange(len(text))
            broken = text[:at] + chance.choice("\"'`{}[]():\\\n") + text[at + chance.randrange(4) :]
            assert all(1 <= line <= broken.count("\n") + 1 for line, _ in check(banned, path, broken))
