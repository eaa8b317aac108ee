"""What is masked, and what is left alone. Every secret is made up, and assembled here."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.recall.wording import CLOSING, OPENING
from teamlore.text.scrub import scrub
from teamlore.text.secrets import mask

RANDOM = "q7Zk" + "Wm3Rv9Tb" * 4
WORDS = "correct" + "horsebattery"
LINE = "MIIEv" + "QIBADANBgkq9" * 5
BEGIN, END = (f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))
BRIEF = f"{OPENING}\n- Prices are in cents [k3f9x2m7qa]\n{CLOSING}"

SECRETS = [
    ("export DB_PASS={}", WORDS),
    ("export SECRET_KEY_BASE={}", WORDS),
    ("export ADMIN_PASSWORD='{}' && make", "correct horse " + "battery;staple"),
    ("export APP_SECRET={}", "my-" + "s3cret-value-9"),
    ("export AWS_SECRET_ACCESS_KEY={}", "wJal/" + RANDOM),
    ("export MAPS_KEY={}", RANDOM),
    ('{{"password": "{}"}}', WORDS),
    ('{{\\"password\\": \\"{}\\"}}', "Tr0ub(" + "4dor,&3x"),
    ("'api_key' => '{}'", RANDOM),
    ("my API key is {}", RANDOM),
    ("Authorization: Bearer {}", WORDS),
    ("Authorization: Token {}", RANDOM),
    ("Cookie: theme=dark; sessionid={}", RANDOM),
    ("postgres://app:{}@db.example.com:5432/shop", "p@ss" + "w0rd!x"),
    ("amqp://app:{}@queue.example.com", "ab/cd+" + RANDOM),
    ("https://files.example.com/a?se=1&sig={}", RANDOM),
    ("Server=db;Uid=app;Pwd={};", RANDOM),
    ("AccountName=shop;AccountKey={}==", RANDOM),
    ("curl -s -u dev:{} https://example.com", WORDS),
    ("mysql -u root -p{} shop", RANDOM),
    ("deploy --token {}", RANDOM),
    ('"keys:\\n{}"', "AKIA" + "Q7ZKWM3RV9TBQ7ZK"),
    ('"keys:\\n{}"', "sk-" + "proj-" + RANDOM),
    ("\x1b[31m{}\x1b[0m", "gsk_" + RANDOM),
    ("{}", "ghp_" + RANDOM[:10] + "\u200b" + RANDOM[10:]),
    ("{}", "eyJ" + RANDOM + ".eyJ" + RANDOM),
    (BEGIN + "\\\\n{0}\\\\n{0}\\\\n" + END, LINE),
    ("1\t" + BEGIN + "\n2\t{0}\n3\t{0}", LINE),
    (BEGIN + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n{0}\n{0}", LINE),
    ("{0}\n{0}\nQIBADANB==\n" + END, LINE),
]
HARMLESS = [
    "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b for order 123e4567-e89b-12d3-a456-426614174000",
    "idempotency_key: 123e4567-e89b-12d3-a456-426614174000, cache_key=3f786850e387550fdab836ed7e6dc881",
    "Tokens expire hourly. The API key is rotated monthly, and the password is whatever the vault says.",
    "Send Authorization: Bearer ACCESS_TOKEN_FROM_VAULT, or Authorization: Bearer <token>",
    'export API_KEY="$STRIPE_KEY" MAX_TOKEN=128000 SECRET="$(vault read app)" TOKEN=${CI_TOKEN}',
    "API_KEY=os.environ['KEY'] and GOOGLE_APPLICATION_CREDENTIALS=/etc/shop/account.json",
    '{"password": "Password is required", "auth": "oauth2", "token": "refresh"}',
    "http://localhost:3000/users/@ada and https://example.com:8443/a?by=dev@example.com",
    "curl -u dev:$TOKEN example.com; mysql -u root -p shop; deploy --token from-the-vault",
    "A key file starts with " + BEGIN + ", so never commit one.",
    "The private key lives in the vault; sk-learn-compatible-estimators are fine",
]


@pytest.mark.parametrize(("around", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_no_fragment_of_a_secret_is_left(around, secret):
    clean = scrub(around.format(secret))
    assert "[secret]" in clean
    assert not [secret[at : at + 5] for at in range(len(secret) - 4) if secret[at : at + 5] in clean]
    assert scrub(clean) == clean


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_talk_about_secrets_is_kept(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c", "a  c"),
        ("a <PRIVATE>b <Private>c</private> d</PRIVATE>e", "a e"),
        ("a <private>b\n\nc", "a "),
        ("a &lt;private&gt;b&lt;/private&gt; c", "a  c"),
        ("a </private> b", "a </private> b"),
        (f"{BRIEF}\nFix it", "Fix it"),
        (f"<hook_context>{BRIEF}</hook_context>\n\nFix it", "Fix it"),
        (f"&lt;hook_context&gt;{BRIEF}&lt;/hook_context&gt; Fix it", "Fix it"),
        (BRIEF.replace("[", "&#91;").replace("]", "&#93;") + "Fix it", "Fix it"),
        (f"Fix it\n{BRIEF[:-20]}", "Fix it"),
        (f"[teamlore] is broken\n{BRIEF}", "[teamlore] is broken"),
        ("It prints [teamlore] and then [/teamlore].", "It prints [teamlore] and then [/teamlore]."),
    ],
)
def test_private_passages_and_our_own_words_are_dropped(text, kept):
    assert scrub(text) == kept


@given(st.text(), st.text())
def test_a_private_passage_is_dropped_whatever_surrounds_it(before, after):
    assert "my diagnosis" not in scrub(f"{before}\n<private>my diagnosis</private>{after}")
