import pickle

import pytest
import torch

from nlpfcis.layers.activation import gelu
from nlpfcis.layers.adapters import AdaptedLinear
from nlpfcis.layers.bilinear import GroupedBilinear
from nlpfcis.layers.dropout import Dropout
from nlpfcis.layers.graph import GraphConvolution
from nlpfcis.layers.hardware import has_int8
from nlpfcis.layers.joining import join_rows
from nlpfcis.layers.paths import PathRules
from nlpfcis.layers.quantized import Int8Linear
from nlpfcis.layers.recurrent import LSTM
from nlpfcis.layers.spans import group_logsumexp, log_buckets, span_means


def test_span_means():
    tokens, spans = torch.randn(9, 4), [[2, 5], [0, 9], [8, 9], [2, 5]]
    expected = torch.stack([tokens[start:end].mean(0) for start, end in spans])
    torch.testing.assert_close(span_means(tokens, torch.tensor(spans)), expected)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_an_lstm_learns_under_autocast_on_any_cpu(dtype):
    lstm, inputs = LSTM(8, 8), torch.randn(5, 3, 8)
    with torch.autocast("cpu", torch.bfloat16):
        states, _ = lstm(inputs.to(dtype))
    states.sum().backward()
    torch.testing.assert_close(states.float(), lstm(inputs)[0], atol=0.02, rtol=0)
    assert lstm.weight_hh_l0.grad.any()


def test_gelu_is_torchs_but_compiles_no_kernel(capfd):
    values = torch.randn(3, 7, 5)
    with torch.backends.mkldnn.verbose(torch.backends.mkldnn.VERBOSE_ON):
        ours = gelu(values)
    assert "gelu" not in capfd.readouterr().out
    torch.testing.assert_close(ours, torch.nn.functional.gelu(values))


def test_group_logsumexp():
    rows = torch.randn(3, 4)
    expected = torch.stack([rows[1], rows[[0, 2]].logsumexp(0)])
    torch.testing.assert_close(group_logsumexp(rows, torch.tensor([1, 0, 1]), 2), expected)


def test_buckets_are_exact_for_near_distances_and_then_grow():
    buckets = log_buckets(torch.arange(10_000), 12).tolist()
    assert len(set(buckets[:4])) == 4
    assert buckets == sorted(buckets)
    assert (buckets[0], buckets[-1]) == (0, 11)


def test_dropout_keeps_the_mean():
    dropout = Dropout()
    dropout.rate = 0.25
    values = dropout(torch.ones(301, 333))
    assert abs((values == 0).float().mean() - 0.25) < 0.01
    assert abs(values.mean() - 1) < 0.01
    assert dropout.eval()(values) is values


def test_graph_convolution_matches_dense_adjacency():
    layer, nodes = GraphConvolution(4, kinds=2), torch.randn(5, 4)
    adjacency = torch.rand(5, 5, 2) > 0.6
    means = torch.einsum("stk,sw->tkw", adjacency.float(), nodes) / adjacency.sum(0).clamp(min=1)[..., None]
    expected = layer.norm(nodes + layer.transform(torch.cat([nodes, means.flatten(1)], dim=1)).relu())
    torch.testing.assert_close(layer(nodes, adjacency.nonzero()), expected)


def test_one_group_is_a_full_bilinear_layer():
    layer, left, right = GroupedBilinear(4, 3, group=4, bias=1.0), torch.randn(5, 4), torch.randn(5, 4)
    expected = torch.nn.functional.bilinear(left, right, layer.output.weight.view(3, 4, 4), layer.output.bias)
    torch.testing.assert_close(layer(left, right), expected)


@pytest.mark.skipif(not has_int8(), reason="needs a CPU with AVX2")
def test_int8_bears_an_outsized_input_that_it_was_told_of():
    weight, sizes = torch.randn(48, 64), torch.tensor([100.0] + [1.0] * 63)
    rows, weight = torch.randn(32, 64) * sizes, weight / sizes
    before = rows.clone()
    plain, balanced = (
        (Int8Linear(weight, peaks=peaks)(rows) - rows @ weight.T).norm() for peaks in (None, 3 * sizes)
    )
    assert balanced < plain / 5
    assert torch.equal(rows, before)


@pytest.mark.skipif(not has_int8(), reason="needs a CPU with AVX2")
def test_int8_is_close_to_fp32_and_a_rows_result_is_its_own():
    linear = torch.nn.Linear(64, 48)
    rows = torch.cat([torch.randn(5, 64), 100 * torch.rand(2, 64), torch.zeros(1, 64), torch.ones(1, 64)])
    quantized = pickle.loads(pickle.dumps(Int8Linear(linear.weight, linear.bias)))
    outputs, exact = quantized(rows), linear(rows)
    assert ((outputs - exact).norm(dim=1) <= 0.02 * exact.norm(dim=1)).all()
    assert torch.allclose(outputs, torch.cat([quantized(row[None]) for row in rows]), rtol=1e-5, atol=1e-5)


@pytest.mark.skipif(not has_int8(), reason="needs a CPU with AVX2")
@pytest.mark.parametrize(
    ("count", "width", "outputs"), [(1, 63, 48), (1, 3074, 16), (5, 1538, 1), (300, 384, 96)]
)
@pytest.mark.parametrize("signs", [(1, 1), (-1, -1), (1, -1), (1, 0, 0, 1)])
def test_int8_does_not_overflow_where_inputs_and_weights_are_all_at_their_largest(
    count, width, outputs, signs
):
    weight = torch.tensor((signs * width)[:width], dtype=torch.float).expand(outputs, -1)
    rows = torch.ones(count, width)
    assert ((Int8Linear(weight)(rows) - rows @ weight.T).abs() < 0.02 * width).all()


@pytest.mark.skipif(not has_int8(), reason="needs a CPU with AVX2")
def test_adapters_get_nearly_the_same_gradients_in_int8():
    layer, rows = AdaptedLinear(torch.nn.Linear(64, 48), rank=4), torch.randn(9, 64, requires_grad=True)
    exact = torch.autograd.grad(layer(rows).square().sum(), [rows, layer.up])
    layer.quantize()
    for ours, theirs in zip(
        torch.autograd.grad(layer(rows).square().sum(), [rows, layer.up]), exact, strict=True
    ):
        assert (ours - theirs).norm() < 0.03 * theirs.norm()


def test_path_rules_learn_that_a_relation_is_transitive():
    pairs = torch.tensor([(head, tail) for head in range(6) for tail in range(6) if head != tail])
    rules = PathRules(2, 8)

    def corrected(order):
        steps = order[pairs[:, 1]] - order[pairs[:, 0]]
        logits = torch.stack([torch.where(steps == 1, 8.0, -8.0), torch.full((len(pairs),), -3.0)], dim=1)
        return rules(logits, pairs, 6)[:, 1], steps == 2

    assert (corrected(torch.arange(6))[0] == -3).all()
    optimizer = torch.optim.Adam(rules.parameters(), 0.03)
    for _ in range(150):
        logits, truth = corrected(torch.randperm(6))
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, truth.float()).backward()
        optimizer.step()
    logits, truth = corrected(torch.randperm(6))
    assert torch.equal(logits > 0, truth)


@pytest.mark.parametrize("sizes", [[0], [3], [3, 0], [0, 2, 1], [1, 4, 2]])
def test_joined_rows_and_their_gradient_are_those_of_cat(sizes):
    rows = torch.randn(sum(sizes), 2, requires_grad=True)
    joined = join_rows((2 * part for part in rows.split(sizes)), len(rows))
    assert torch.equal(joined, 2 * rows)
    joined.square().sum().backward()
    assert torch.allclose(rows.grad, 8 * rows)
