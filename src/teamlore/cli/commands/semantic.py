import click

from teamlore.cli.common import examples, json_option, open_store
from teamlore.cli.output import hint, print_json, say
from teamlore.recall import semantic as meaning
from teamlore.text.plain import count


@click.command(
    epilog=examples("teamlore semantic", "teamlore semantic models/my-onnx-model", "teamlore semantic --off")
)
@click.argument("model", default="", metavar="[MODEL]")
@click.option("--off", is_flag=True, help="Go back to keywords alone.")
@json_option
def semantic(model: str, off: bool, as_json: bool) -> None:
    """Add search by meaning.

    It downloads an ONNX embedding model from Hugging Face, or takes one from a folder, and names it in
    .lore/config.toml. Each teammate runs it once. It needs the `semantic` extra.
    """
    store = open_store()
    state = meaning.turn_off(store) if off else meaning.set_up(store, model)
    if as_json:
        print_json(state.to_json())
    elif state.ready:
        say(f"Recall now uses meaning as well as keywords, with {state.model}.")
        hint(f"  {count(state.vectors, 'vector')}, of which {state.embedded:,} are new.")
    else:
        say(state.advice)
