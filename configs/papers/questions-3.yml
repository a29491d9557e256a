# Template 3: a definition of the type.
HP: 找出句子中向公众标示产品的象征性标志
HC: 找出句子中任何被生产出来的东西
