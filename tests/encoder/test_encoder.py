import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
import torch
from safetensors.torch import load_file, save_file
from spacy.tokens import Doc
from spacy.training import Example
from transformers import AutoConfig, AutoModel, AutoTokenizer

import toy
from nlpfcis.batch.loading import load_pipeline
from nlpfcis.corpus.errors import CorpusError
from nlpfcis.encoder.network import EncoderNetwork
from nlpfcis.encoder.pretrained import fetch
from nlpfcis.training.optimizer import create_adamw


def ready(folder, **settings):
    nlp = toy.chain(folder, heads=(), **settings)
    nlp.initialize()
    return nlp


def vectors(nlp, *docs):
    return nlp.get_pipe("encoder").predict(
        [nlp.make_doc(doc) if isinstance(doc, str) else doc for doc in docs]
    )


def network(nlp):
    return nlp.get_pipe("encoder").model.shims[0].network


def weights(nlp):
    nlp.get_pipe("encoder").to_bytes()
    return torch.cat([p.detach().flatten() for p in network(nlp).parameters() if p.requires_grad])


def test_a_vector_is_the_mean_of_the_transformers_own_pieces(tiny_bert):
    inputs = AutoTokenizer.from_pretrained(tiny_bert)("Ada xyz", return_tensors="pt")
    hidden = AutoModel.from_pretrained(tiny_bert)(**inputs).last_hidden_state[0].detach()
    expected = torch.stack([hidden[1], hidden[2:5].mean(0)])
    np.testing.assert_allclose(vectors(ready(tiny_bert), "Ada xyz")[0], expected, atol=1e-5)


def test_bf16_is_close_to_fp32(tiny_bert):
    exact, fast = (vectors(ready(tiny_bert, precision=name), toy.TEXTS[0])[0] for name in ("fp32", "bf16"))
    assert 0 < abs(exact - fast).max() < 0.1


@pytest.mark.parametrize(
    "words", [["1.2.3"] * 128, ["a-" * 1350, "Ada"], ["\u200b", "\ue000", "\n", "x"], [" "]]
)
def test_every_token_has_its_own_vector_alone_or_in_a_batch(tiny_bert, words):
    nlp = ready(tiny_bert)
    doc = Doc(nlp.vocab, words=words)
    (alone,) = vectors(nlp, doc)
    assert alone.shape == (len(words), 32)
    assert abs(alone).sum(axis=1).min() > 1
    assert len(np.unique(alone, axis=0)) >= min(len(words), 8)
    np.testing.assert_allclose(vectors(nlp, toy.TEXTS[0], "", doc, "\n")[2], alone, atol=1e-5)


def test_typed_special_tokens_stay_text(tiny_bert):
    for pieces in (
        network(ready(tiny_bert)).wordpieces,
        pickle.loads(pickle.dumps(network(ready(tiny_bert)).wordpieces)),
    ):
        assert min(map(min, pieces.split(["[SEP]", "[UNK]"]))) > 4


@pytest.mark.parametrize("rank", [0, 8])
def test_saving_and_loading(tiny_bert, rank, tmp_path):
    base = shutil.copytree(tiny_bert, tmp_path / "base")
    nlp = toy.chain(str(base), heads=["mrc_ner"], rank=rank)
    toy.train(nlp, steps=3)
    nlp.to_disk(tmp_path / "model")
    moved = base.rename(tmp_path / "moved")
    # Adapters need their base. A fully trained transformer is saved whole.
    loaded = spacy.load(
        tmp_path / "model", config={"components.encoder.model.name": str(moved)} if rank else {}
    )
    np.testing.assert_array_equal(vectors(loaded, toy.TEXTS[0])[0], vectors(nlp, toy.TEXTS[0])[0])


def test_adapters_refuse_another_base(tiny_bert, tmp_path):
    ready(tiny_bert).to_disk(tmp_path / "model")
    other = shutil.copytree(tiny_bert, tmp_path / "other")
    AutoModel.from_config(AutoModel.from_pretrained(other).config).save_pretrained(other)
    with pytest.raises(ValueError, match="differ from those that this pipeline was trained on"):
        spacy.load(tmp_path / "model", config={"components.encoder.model.name": str(other)})


def test_merged_adapters_give_what_training_saw(trained):
    doc = trained.make_doc(toy.TEXTS[0])
    unmerged, _ = trained.get_pipe("encoder").model.begin_update([doc])
    np.testing.assert_allclose(unmerged[0], vectors(trained, doc)[0], atol=1e-4)


def test_recomputing_activations_gives_the_same_gradients(tiny_bert, monkeypatch):
    def gradient():
        torch.manual_seed(0)
        nlp = ready(tiny_bert)
        model = nlp.get_pipe("encoder").model
        model.attrs["dropout_rate"] = 0.2
        outputs, backprop = model.begin_update([nlp.make_doc(toy.TEXTS[0] * 20)])
        backprop([np.sin(outputs[0])])
        return torch.cat([p.grad.flatten() for p in network(nlp).parameters() if p.requires_grad])

    kept = gradient()
    monkeypatch.setattr(EncoderNetwork, "KEPT_PIECES", 0)
    assert kept.any()
    torch.testing.assert_close(gradient(), kept)


STOCK = {
    "tagger": {"@architectures": "spacy.Tagger.v2"},
    "parser": {"@architectures": "spacy.TransitionBasedParser.v2", "state_type": "parser"},
    "ner": {"@architectures": "spacy.TransitionBasedParser.v2", "state_type": "ner"},
    "textcat": {"@architectures": "spacy.TextCatCNN.v2", "exclusive_classes": True},
}
PARSER = {"extra_state_tokens": False, "hidden_width": 32, "maxout_pieces": 2, "use_upper": False}
ANNOTATED = [
    (
        "Ada left",
        {
            "tags": ["N", "V"],
            "heads": [1, 1],
            "deps": ["s", "ROOT"],
            "entities": ["U-PER", "O"],
            "cats": {"a": 1, "b": 0},
        },
    ),
    (
        "It rained in Orva",
        {
            "tags": ["P", "V", "I", "N"],
            "heads": [1, 1, 1, 2],
            "deps": ["s", "ROOT", "p", "o"],
            "entities": ["O", "O", "O", "U-LOC"],
            "cats": {"a": 0, "b": 1},
        },
    ),
]


def add_stock(nlp, name, listener):
    model = STOCK[name] | {"tok2vec": listener} | (PARSER if "state_type" in STOCK[name] else {})
    nlp.add_pipe(name, config={"model": model} | ({"min_action_freq": 1} if name == "parser" else {}))


def annotated(nlp):
    return [Example.from_dict(nlp.make_doc(text), labels) for text, labels in ANNOTATED]


@pytest.mark.parametrize("listener", [toy.LISTENER, toy.STOCK_LISTENER], ids=["ours", "stock"])
def test_spacys_own_components_learn_through_it(tiny_bert, listener, tmp_path):
    nlp = toy.chain(tiny_bert, heads=())
    for name in STOCK:
        add_stock(nlp, name, listener)
    toy.train(nlp, 60, annotated(nlp))
    nlp.to_disk(tmp_path / "shared")
    nlp.replace_listeners("encoder", "tagger", ["model.tok2vec"])
    nlp.to_disk(tmp_path / "replaced")
    scores = spacy.load(tmp_path / "shared").evaluate(annotated(nlp))
    assert [scores[key] for key in ("tag_acc", "dep_las", "ents_f", "cats_score")] == [1, 1, 1, 1]
    alone = spacy.load(tmp_path / "replaced", exclude=["encoder", "parser", "ner", "textcat"])
    assert [token.tag_ for token in alone("Ada left")] == ["N", "V"]
    assert [len(doc.user_data) for doc in nlp.pipe(["Ada left", ""])] == [0, 0]


@pytest.mark.parametrize("like_spacy_train", [False, True])
@pytest.mark.parametrize("order", [("ner", "tagger"), ("tagger", "ner")])
def test_one_backward_pass_although_a_head_has_no_labels(tiny_bert, order, like_spacy_train):
    nlp = toy.chain(tiny_bert, heads=())
    for name in order:
        add_stock(nlp, name, toy.STOCK_LISTENER)
    optimizer = nlp.initialize(lambda: annotated(nlp), sgd=create_adamw(weight_decay=0))
    # The tagger starts with zero weights, which pass no gradient down.
    nlp.update(annotated(nlp), sgd=optimizer)
    before = weights(nlp)
    passes = []
    next(p for p in network(nlp).parameters() if p.requires_grad).register_hook(passes.append)
    for step in (1, 2):
        batch = [Example.from_dict(nlp.make_doc("Ada left"), {"tags": ["N", "V"]})]
        nlp.update(batch, sgd=False if like_spacy_train else optimizer)
        for _, pipe in nlp.pipeline if like_spacy_train else ():
            pipe.finish_update(optimizer)
        before, previous = weights(nlp), before
        assert len(passes) == step
        assert not torch.equal(before, previous)


def test_a_frozen_encoder_still_serves_its_heads(tiny_bert):
    nlp = toy.chain(tiny_bert, heads=["mrc_ner"])
    optimizer = toy.train(nlp, steps=0)
    before = weights(nlp)
    losses = [nlp.update(toy.examples(nlp), sgd=optimizer, exclude=["encoder"])["mrc_ner"] for _ in range(10)]
    assert losses[-1] < losses[0] * 0.8
    assert torch.equal(weights(nlp), before)


def test_each_document_is_encoded_once_and_nothing_is_kept(trained):
    encoded = []
    with network(trained).register_forward_hook(lambda _, inputs, output: encoded.extend(inputs[0])):
        docs = list(trained.pipe(toy.TEXTS, batch_size=3))
    assert len(encoded) == len(docs)
    assert not trained.get_pipe("encoder")._cache._entries
    assert not any(doc.user_data or doc.tensor.size for doc in docs)


def test_a_head_without_its_encoder_says_so(trained, tmp_path):
    trained.to_disk(tmp_path)
    with pytest.raises(ValueError, match="listens to an `encoder`"):
        spacy.load(tmp_path, exclude=["encoder"])("Ada left")


@pytest.mark.parametrize("precision", ["auto", "bf16"])
@pytest.mark.parametrize("training", [False, True])
def test_each_precision_gives_nearly_the_vectors_of_fp32(tiny_bert, precision, training):
    documents = [text.split() for text in toy.TEXTS]
    exact, rough = (
        EncoderNetwork(fetch(tiny_bert), window=48, overlap=8, rank=4, precision=name).train(training)(
            documents
        )
        for name in ("fp32", precision)
    )
    assert torch.cosine_similarity(exact, rough).min() > 0.999


def test_a_companion_follows_every_window_and_must_fit(tiny_bert):
    network = EncoderNetwork(fetch(tiny_bert), window=64, overlap=8, rank=0, precision="fp32").eval()
    words = ["norvex", "left", "orva"] * 60
    one, other = network([words, words], [["ada"] * 20, ["bo"] * 20]).chunk(2)
    assert (one != other).any(dim=1).all()
    pair = network.wordpieces.tokenizer.encode("norvex left", "ada")
    expected = AutoModel.from_pretrained(tiny_bert)(
        torch.tensor([pair.ids]), token_type_ids=torch.tensor([pair.type_ids])
    )
    assert torch.allclose(network([["norvex", "left"]], [["ada"]]), expected[0][0, 1:3], atol=1e-5)
    with pytest.raises(ValueError, match="has 60 wordpieces"):
        network([words], [["ada"] * 60])


def test_a_pipeline_finds_its_moved_encoder_when_told(tiny_bert, tmp_path):
    nlp = toy.chain(str(shutil.copytree(tiny_bert, tmp_path / "here")), ["mrc_ner"])
    toy.train(nlp, steps=1)
    nlp.to_disk(tmp_path / "model")
    (tmp_path / "here").rename(tmp_path / "there")
    with pytest.raises(CorpusError, match=r"hf download.*--encoder"):
        load_pipeline(str(tmp_path / "model"))
    assert load_pipeline(str(tmp_path / "model"), str(tmp_path / "there")).pipe_names == nlp.pipe_names


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_passes_side_by_side_give_what_one_thread_gives(tiny_bert, precision, monkeypatch):
    monkeypatch.setattr(EncoderNetwork, "CPU_PASS_PIECES", 48)
    nlp = ready(tiny_bert, precision=precision)
    texts = [text * count for text in toy.TEXTS for count in (1, 9)]
    expected = np.concatenate(vectors(nlp, *texts))
    torch.set_num_threads(2)
    try:
        np.testing.assert_allclose(np.concatenate(vectors(nlp, *texts)), expected, atol=1e-5)
        with ThreadPoolExecutor() as later:
            assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(1)


@pytest.mark.parametrize("kind", ["roberta", "xlm-roberta", "electra"])
def test_other_architectures_give_their_own_vectors_whatever_the_padding(tiny_bert, kind, tmp_path):
    base = shutil.copytree(tiny_bert, tmp_path / "base")
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = AutoConfig.for_model(kind, vocab_size=200, pad_token_id=0, initializer_range=0.1, **sizes)
    (model := AutoModel.from_config(config).eval()).save_pretrained(base)
    ids = AutoTokenizer.from_pretrained(base)("a b c", return_tensors="pt")["input_ids"]
    expected = model(ids).last_hidden_state[0, 1:-1].detach()
    np.testing.assert_allclose(vectors(ready(str(base)), "a b c")[0], expected, atol=1e-5)


@pytest.mark.parametrize("kind", ["bert", "albert", "deberta", "deberta-v2"])
@pytest.mark.parametrize("precision", ["bf16", "int8"])
def test_other_architectures_learn_and_annotate_in_low_precision(tiny_bert, kind, precision, tmp_path):
    base = shutil.copytree(tiny_bert, tmp_path / "base")
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=200, **sizes)).save_pretrained(base)
    exact, nlp = ready(str(base)), ready(str(base), precision=precision)
    np.testing.assert_allclose(vectors(nlp, "a b c")[0], vectors(exact, "a b c")[0], atol=0.05)
    network(nlp).train()([["a", "b", "c"]])[:, 0].sum().backward()
    assert any(own.grad is not None and own.grad.any() for own in network(nlp).parameters())


@pytest.mark.parametrize("form", ["with a head", "early names", "shards", "half"])
def test_a_bert_checkpoint_loads_in_each_form(tiny_bert, form, tmp_path):
    base = shutil.copytree(tiny_bert, tmp_path / "base")
    weights = load_file(base / "model.safetensors")
    (base / "model.safetensors").unlink()
    if form == "shards":
        AutoModel.from_pretrained(tiny_bert).save_pretrained(base, max_shard_size="10KB")
    elif form == "half":
        save_file({name: own.half() for name, own in weights.items()}, base / "model.safetensors")
    else:
        names = {name: f"bert.{name}" for name in weights}
        if form == "early names":
            names = {
                n: n.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta") for n in weights
            }
        renamed = {names[name]: own for name, own in weights.items()}
        save_file({**renamed, "cls.predictions.bias": torch.zeros(3)}, base / "model.safetensors")
    found, expected = (vectors(ready(str(name)), "a b c")[0] for name in (base, tiny_bert))
    np.testing.assert_allclose(found, expected, atol=0.01 if form == "half" else 0)


def test_a_checkpoint_that_lacks_weights_is_refused(tiny_bert, tmp_path):
    path = shutil.copytree(tiny_bert, tmp_path / "base") / "model.safetensors"
    save_file({name: own.clone() for name, own in load_file(path).items() if ".key." not in name}, path)
    with pytest.raises(OSError, match=r"lacks 2 of its weights, such as .*key"):
        fetch(str(path.parent))


def test_a_damaged_checkpoint_is_named(tiny_bert, tmp_path):
    path = shutil.copytree(tiny_bert, tmp_path / "base") / "model.safetensors"
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(OSError, match=r"base' are damaged"):
        fetch(str(path.parent))


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_gradients_are_those_of_transformers(tiny_bert, kind, tmp_path):
    base = shutil.copytree(tiny_bert, tmp_path / "base")
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(kind, vocab_size=200, pad_token_id=0, initializer_range=0.1, **sizes)
    (model := AutoModel.from_config(config).eval()).save_pretrained(base)
    ours = EncoderNetwork(fetch(str(base)), window=48, overlap=8, rank=0, precision="fp32")
    texts = ["a b c", "d e f g h", "i " * 40]
    ours([text.split() for text in texts]).sin().sum().backward()
    for text in texts:
        ids = torch.tensor([ours.wordpieces.tokenizer.encode(text).ids])
        model(ids).last_hidden_state[0, 1:-1].sin().sum().backward()
    expected = dict(model.named_parameters())
    for name, weights in ours.transformer.named_parameters():
        torch.testing.assert_close(weights.grad, expected[name].grad, atol=1e-3, rtol=1e-3)


def test_a_head_may_be_the_first_to_call_and_under_its_own_autocast(tiny_bert):
    plain, called = (network(ready(tiny_bert, precision="int8")).eval() for _ in range(2))
    with torch.autocast("cpu", torch.bfloat16):
        found = called([["Ada", "left"]])
    assert torch.equal(found, plain([["Ada", "left"]]))
