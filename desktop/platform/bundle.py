"""What differs when Fitscope runs as a bundle, with its own Python inside and perhaps from a read-only folder."""

import sys

from desktop.platform.locations import PACKAGE

BUNDLED: bool = getattr(sys, "frozen", False)
NOTICES = PACKAGE.parent / "LICENCES.txt"
