"""`reload`: the daemon takes up the edited configuration."""

import argparse

from gateway.config.last_good import in_force
from gateway.daemon.control import Reload, ask


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "No message is lost. If the file has errors, the last good configuration stays in force."


def run(arguments: argparse.Namespace) -> int:
    data_dir = in_force(arguments.config).config.data_dir
    if ask(data_dir, Reload()) is None:
        raise OSError(f"No daemon is running on {data_dir}. Start it: systemctl start adl-gateway")
    print("The new configuration is in force.")
    return 0
