"""As `bio`, with E- on a mention's last token and S- on a mention of one."""

from functools import partial

from . import bio

DROPS = bio.DROPS
read = bio.read
write = partial(bio.write, bioes=True)
