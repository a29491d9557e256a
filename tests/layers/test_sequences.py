import pytest
import torch

from nlpfcis.layers.sequences import SequenceEncoder


@pytest.mark.parametrize("attends", [True, False])
def test_each_sequence_is_encoded_as_if_alone(attends):
    encoder = SequenceEncoder(6, attends=attends)
    lengths = [1, 37, *torch.randint(1, 20, (40,)).tolist()]
    items = torch.randn(sum(lengths), 6)
    states, vectors, weights = encoder(items, torch.tensor(lengths))
    for index, rows in enumerate(torch.arange(len(items)).split(lengths)):
        alone = encoder.lstm(items[rows])[0]
        shares = encoder.score(alone)[:, 0].softmax(0) if attends else (rows == rows[-1]).float()
        assert torch.allclose(states[rows], alone, atol=1e-5)
        assert torch.allclose(weights[rows], shares, atol=1e-5)
        assert torch.allclose(vectors[index], shares @ alone, atol=1e-5)
