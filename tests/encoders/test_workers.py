import socket
import sys
from itertools import count, islice

import pytest

from comnivore.encoders import workers
from comnivore.encoders.workers import map_blocks, use_cluster
from comnivore.errors import InputError


def test_results_come_in_order():
    assert list(map_blocks(sum, ([i, i] for i in range(100)))) == list(range(0, 200, 2))


def test_blocks_are_made_only_as_they_are_needed():
    assert list(islice(map_blocks(abs, count()), 3)) == [0, 1, 2]


def test_an_error_in_a_block_reaches_the_caller():
    with pytest.raises(ValueError, match="three"):
        list(map_blocks(int, ["1", "2", "three"]))


def test_an_address_with_no_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=address), use_cluster(address):
            pass


def test_a_cluster_without_its_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'), use_cluster("scheduler"):
        pass
