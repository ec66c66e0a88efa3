"""`serve`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from facegauge.cli import options
from facegauge.cli.animal import CastFile
from facegauge.cli.output import note


def serve(
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            envvar="FACEGAUGE_CONFIG",
            help="A TOML file that sets the cameras, the visit log and MQTT.",
        ),
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in, with the key.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Answer under this name too, such as a proxy's."),
    ] = None,
    open_page: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the page in your browser.")
    ] = True,
    stranger_rate: options.StrangerRate = 0.01,
    stranger_share: options.StrangerShare = 0.5,
    cast: CastFile = None,
    model: options.ModelName = None,
    profile: options.ProfileName = None,
    gallery: options.GalleryFile = None,
    models: options.Models = None,
) -> None:
    """Open the web app, answer its HTTP API and CompreFace's, and run a home's cameras."""
    import threading
    import webbrowser
    from urllib.parse import quote

    from facegauge.cli.unattended import running_unattended
    from facegauge.live.config import HomeConfig
    from facegauge.live.home import Home
    from facegauge.web.app import create_app
    from facegauge.web.hosts import Hosts, is_loopback
    from facegauge.web.keys import VARIABLE, key_file, load_key
    from facegauge.web.server import addresses_of, listen, server_for, warm_up

    settings = HomeConfig.load(config) if config else None
    key = load_key()
    fragment = f"#key={quote(key, safe='')}"
    with (
        running_unattended(),
        listen(host, port) as listener,
        options.open_gallery(
            gallery,
            models,
            model=model,
            profile=profile,
            stranger_rate=stranger_rate,
            stranger_share=stranger_share,
            create=True,
            photos=not _is_for_embeddings(model, profile, gallery),
        ) as opened,
    ):
        warm_up(opened)
        home = Home(opened, settings)
        hosts = Hosts.when_bound_to(host, also=allow_host or ())
        app = create_app(opened, key=key, hosts=hosts, cast=cast, home=home)
        here, *elsewhere = addresses_of(listener)
        shown = fragment if sys.stderr.isatty() else ""  # anything but a terminal may be a log
        note(f"facegauge is at {here}{shown}")
        for address in elsewhere:
            note(f"From other machines: {address}{shown}")
        if not is_loopback(host):
            note("The connection is not encrypted, so use it only on a network that you trust.")
        origin = VARIABLE if os.environ.get(VARIABLE, "").strip() else key_file()
        asked = "The key" if shown else "The page will ask for its key, which"
        note(f"{asked} is in {origin}. Press Ctrl-C to stop.")
        if open_page:  # on a thread, because some browsers do not return until they are closed
            link = f"{here}#once={app.state.links.mint()}"  # other users can see a command line
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        with home:
            server_for(app).run([listener])


def _is_for_embeddings(model: str | None, profile: str | None, gallery: Path | None) -> bool:
    """Whether `model` is another program's. Alone, an unknown name may be a typing error."""
    from facegauge.models.registry import find_model
    from facegauge.people.gallery import Gallery

    if model is None:
        return False
    spec = find_model(model)
    with Gallery(options.gallery_path(gallery), if_missing="empty") as opened:
        is_its_own = opened.model == spec.name and not opened.spec.weights
    return is_its_own or bool(profile and not spec.weights)
