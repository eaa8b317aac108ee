import itertools
import random
import subprocess

import pytest

from teamlore.text.globs import matches, needle


def test_globs_agree_with_gitignore(bare):
    paths = ["/".join(parts) for depth in (1, 2, 3) for parts in itertools.product(("a", "ab", "b.py"), repeat=depth)]
    dice = random.Random(3)
    for _ in range(120):
        names = dice.choices(["a", "ab", "*", "**", "a*", "*.py", "?", "[ab]", "[!a]*", "*b*"], k=dice.randint(1, 3))
        glob = dice.choice(["", "/"]) + "/".join(names)
        bare.write(".gitignore", glob + "\n")
        asked = subprocess.run(
            ["git", "check-ignore", "--stdin", "-z"],
            cwd=bare.path,
            input="\0".join(paths).encode(),
            capture_output=True,
        )
        ignored = set(asked.stdout.decode().split("\0")) - {""}
        ours = {path for path in paths if matches([glob], path)}
        # A folder is in the scope of `folder/**`, which git does not say of it.
        assert ours == ignored or (glob.endswith("**") and ours > ignored), glob
        assert all(needle(glob) in path for path in ours)


@pytest.mark.parametrize(
    ("globs", "path", "expected"),
    [
        (["src/{web,api}/**"], "src/api/a.py", True),
        (["*.{ts,tsx}"], "web/a.tsx", True),
        (["app/[id]/**"], "app/[id]/page.tsx", True),
        (["src/billing/**"], "src/billing-old/a.py", False),
        (["src/**", "!src/vendor/**"], "src/vendor/a.py", False),
        (["!docs/**"], "src/a.py", True),
        (["./src"], "lib/src/a.py", False),
        (["*a" * 30 + "b"], "a" * 200, False),
        (["[z-a", "[]", "\\"], "a", False),
    ],
)
def test_braces_literals_and_exceptions(globs, path, expected):
    assert matches(globs, path) is expected
