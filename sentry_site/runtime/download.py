"""Installs conda packages. Arguments: the folder, the channel, and the packages."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(folder: Path, channel: str, packages: list[str]) -> None:
    downloads = folder.parent / "downloads"
    records = await rattler.solve(
        [channel],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, folder, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    # This has a process of its own, and ends abruptly, because rattler's threads can abort Python's normal exit.
    try:
        asyncio.run(install(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
    except Exception as error:  # The exceptions of rattler share no narrower base.
        print(str(error).strip(), flush=True)
        os._exit(1)
    os._exit(0)
