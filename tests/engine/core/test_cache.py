import weakref
from dataclasses import dataclass, replace

import pytest

from engine.core.cache import cached
from engine.core.work import Work


@dataclass(frozen=True, eq=False)
class Owner:
    name: str = ""


@pytest.mark.parametrize("last_only", [False, True])
def test_a_result_is_kept_for_its_owner_and_arguments_whatever_the_work(last_only):
    find, owner = cached(last_only=last_only)(lambda owner, name, work: Owner(name)), Owner()
    first = find(owner, "a", Work())
    assert find(owner, "a", Work()) is first
    assert find(replace(owner), "a", Work()) is not first
    assert find(owner, "b", Work()).name == "b"
    assert (find(owner, "a", Work()) is first) != last_only


def test_a_result_is_freed_with_its_owner():
    find, owner = cached()(lambda owner: Owner()), Owner()
    result = weakref.ref(find(owner))
    assert result() is not None
    del owner
    assert result() is None
