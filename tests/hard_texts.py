"""Texts that every pipeline must get through."""

HARD_TEXTS = {
    "empty": "",
    "space": " ",
    "line end": "\n",
    "zero width": "\u200b",
    "private use": "\ue000 \ue001\ue002 \uf8ff",
    "huge token": "x" * 2700 + " Ada Reyes founded Norvex.",
    "many pieces": " ".join(["1.2.3"] * 128),
    "special tokens": "[SEP] Ada Reyes [UNK] founded Norvex.",
    "one entity": "Norvex",
}
