"""Starts Ray or connects to it, without a word to any other host."""

import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

from samestory.errors import SamestoryError
from samestory.extras import require_extra

LOOPBACK = "127.0.0.1"
# Boilerplate is compared by its `hash`, and Ray gives each task one core.
_WORKER_ENVIRONMENT = {"PYTHONHASHSEED": "0", "SAMESTORY_THREADS": "1"}


def import_ray(address: str) -> Any:
    """Ray reads these settings when it is imported."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local" or address.startswith((f"{LOOPBACK}:", "localhost:")):
        # On Linux too. Otherwise Ray finds its own address by a route to a public DNS server,
        # and listens there.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    if address == "local":
        # Whoever can reach Ray can run code as its user, and others may share this machine.
        os.environ.setdefault("RAY_AUTH_MODE", "token")
        os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    require_extra("ray", "--ray")
    import ray

    return ray


@contextmanager
def private_node() -> Iterator[dict[str, Any]]:
    """Start a node inside this block, with the settings given, and it probes nothing.

    Ray's API server asks cloud metadata addresses where it runs, even with the dashboard and usage
    reporting off, and has no switch. Tasks do not need it. Detecting accelerators can ask too.
    """
    from ray._private import ray_constants
    from ray._private.accelerators import get_all_accelerator_resource_names
    from ray._private.node import Node

    if ray_constants.ENABLE_RAY_CLUSTER:
        raise SamestoryError("Ray was imported earlier, and would listen beyond this machine.")
    absent = {name: 0 for name in get_all_accelerator_resource_names() if name != "GPU"}
    with mock.patch.object(Node, "start_api_server"):
        yield {"include_dashboard": False, "num_gpus": 0, "resources": absent}


@contextmanager
def connected(address: str) -> Iterator[None]:
    """`local` starts Ray on this machine for the length of the block."""
    if "://" in address:
        raise SamestoryError(
            f"A job cannot run through {address}. "
            "Run the command on a node of the cluster, with --ray auto or --ray HOST:PORT."
        )
    ray = import_ray(address)
    try:
        _start(ray, address)
        yield
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None) or error
        if isinstance(cause, SamestoryError):
            raise cause from None
        raise SamestoryError(f"Ray could not finish the job: {cause!r}") from error
    finally:
        ray.shutdown()


def _start(ray: Any, address: str) -> None:
    settings = {
        "runtime_env": {"env_vars": _WORKER_ENVIRONMENT},
        "logging_level": logging.ERROR,
        "log_to_driver": False,
    }
    try:
        if address == "local":
            with private_node() as private:
                ray.init(address, _node_ip_address=LOOPBACK, **private, **settings)
        else:
            ray.init(address, **settings)
    except (OSError, ValueError, RuntimeError) as error:
        raise SamestoryError(f"Ray cannot be reached at {address!r}: {error}") from error
