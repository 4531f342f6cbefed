"""A simulated bench: four SCPI instruments on loopback sockets, wired to a lab's circuit."""

from edurouter_jupyter.simlab.bench import Bench

__all__ = ["Bench"]
