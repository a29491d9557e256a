# Template 2: the type's keyword.
HP: 找出句子中提到的品牌
HC: 找出句子中提到的产品
