# Template 1: what the annotation guideline says, with near synonyms.
HP: 找出句子中的品牌，包括公司
HC: 找出句子中的产品，包括商品
