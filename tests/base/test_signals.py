import signal
from contextlib import suppress

import pytest

from simbench.base.signals import Terminated, deferred, terminable


def test_a_deferred_signal_is_not_lost_to_code_that_swallows_exceptions():
    with pytest.raises(Terminated), terminable(), deferred(), suppress(BaseException):
        signal.raise_signal(signal.SIGTERM)
