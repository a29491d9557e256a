"""A few sentences with labels for every task type, and a dataset file that names them."""

import json

TREEBANK = """\
# text = Ada Reyes founded Norvex.
# mood: glad
1	Ada	Ada	PROPN	B-PER	Number=Sing	3	nsubj	B-PER|B-FIRST	dataset_embed=news
2	Reyes	Reyes	PROPN	I-PER	Number=Sing	1	flat	I-PER	dataset_embed=news
3	founded	found	VERB	O	Mood=Ind|Tense=Past	0	root	O	dataset_embed=news
4	Norvex	Norvex	PROPN	B-ORG	Number=Sing	3	obj	B-ORG	dataset_embed=news
5	.	.	PUNCT	O	_	3	punct	O	dataset_embed=news

# mood: sad
1-2	Itrained	_	_	_	_	_	_	_	_
1	It	it	PRON	O	Number=Sing	2	nsubj:expl	O	dataset_embed=blog
2	rained	rain	VERB	O	Mood=Ind|Tense=Past	0	root	O	dataset_embed=blog
2.1	hard	_	_	_	_	_	_	_	_
3	in	in	ADP	O	_	4	case	O	dataset_embed=blog
4	Talby	Talby	PROPN	B-LOC	Number=Sing	2	obl	B-LOC	dataset_embed=blog

# mood: glad
1	Norvex	Norvex	PROPN	B-ORG	Number=Sing	2	nsubj	B-ORG	dataset_embed=news
2	grew	grow	VERB	O	Mood=Ind|Tense=Past	0	root	O	dataset_embed=news

"""
PAIRS = """\
first	second	label	score
Ada founded Norvex.	Norvex grew.	yes	40
Ada founded Norvex.	It rained.	no	10
Bo left "Orva.	Nothing happened.	no	0
Bo lives in Talby.	Bo lives.	yes	50
"""
TRANSLATIONS = "It rained.\tEs regnete.\nNorvex grew.\tNorvex wuchs größer.\n"
RAW = "Ada Reyes founded Norvex.\nIt rained in Talby.\n"


def task(task_type, column=None, **settings):
    return {"task_type": task_type, **({} if column is None else {"column_idx": column}), **settings}


DATASETS = {
    "UD": {
        "word_idx": 1,
        "dataset_embed_idx": 9,
        "tasks": {
            "lemma": task("string2string", 2),
            "upos": task("seq", 3),
            "ner": task("seq_bio", 4),
            "feats": task("multiseq", 5, metric="micro-f1"),
            "dependency": task("dependency", 6),
            "nested": task("multiseq", 8, threshold=0.4),
            "mood": task("classification", -1),
        },
    },
    "PAIRS": {
        "sent_idxs": [0, 1],
        "skip_first_line": True,
        "dataset_embed_idx": -1,
        "tasks": {"entails": task("classification", 2), "similarity": task("regression", 3)},
    },
    "MT": {"sent_idxs": [0], "tasks": {"german": task("seq2seq", 1)}},
    "RAW": {"tasks": {"masked": task("mlm", loss_weight=0.5)}},
}
FILES = {"UD": TREEBANK, "PAIRS": PAIRS, "MT": TRANSLATIONS, "RAW": RAW}


def write(folder, datasets=DATASETS, files=FILES):
    """Returns the dataset file. Each dataset is its own dev set."""
    sections = {}
    for name, section in datasets.items():
        (folder / f"{name}.txt").write_text(files[name], encoding="utf-8")
        sections[name] = {"train_data_path": f"{name}.txt", "validation_data_path": f"{name}.txt", **section}
    path = folder / "datasets.json"
    path.write_text(json.dumps(sections), encoding="utf-8")
    return path
