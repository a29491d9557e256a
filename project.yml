title: nlpfcis
description: Rebuilds the ready-made English pipeline.

vars:
  # A folder laid out as the assets below are.
  data: assets/downloads
  gpu: -1

directories: [corpus, training, metrics]

assets:
  - dest: assets/downloads/docred/train_annotated.json.gz
    description: DocRED, training set (Yao et al., 2019)
    url: https://raw.githubusercontent.com/SpikeStriker/732A81_text_mining_research_project/749e2b5ed8d7b7b36b35d08aa2eb61028094ac35/train_annotated.json.gz
    checksum: a3843ac870d79c96676f4500ea181ae3
  - dest: assets/downloads/docred/rel_info.json
    description: The names of DocRED's relations
    url: https://raw.githubusercontent.com/brightjade/PRiSM/3359a29f9200b3e3de70a1297b22651805b44ba6/data/DocRED/rel_info.json
    checksum: 857be7e0398f9b13564862f6b1a42ce7
  - dest: assets/downloads/re-docred/dev_revised.json
    description: Re-DocRED, dev set (Tan et al., 2022)
    url: https://raw.githubusercontent.com/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data/dev_revised.json
    checksum: 99f5fda2cd7c32fcd974a623fe3b9bcb
  - dest: assets/downloads/scierc/train.json
    description: SciERC, training set (Luan et al., 2018)
    url: https://raw.githubusercontent.com/JerryHao2001/thesis-tanl/79612fe4a2cfbd5a53b928c5224b7742a7a1515d/data/scierc/train.json
    checksum: 67471a3d848ad85a60c6492de7baae77
  - dest: assets/downloads/scierc/dev.json
    description: SciERC, dev set
    url: https://raw.githubusercontent.com/JerryHao2001/thesis-tanl/79612fe4a2cfbd5a53b928c5224b7742a7a1515d/data/scierc/dev.json
    checksum: b34d508baf189b3c113ad4f229698c1d

workflows:
  en: [convert, train-broad, train-dense, collages, train-collages, package, evaluate]

commands:
  - name: convert
    help: Check the downloads and write them as tables.
    script:
      - python scripts/prepare_corpora.py "${vars.data}" corpus
    outputs: [corpus/docred.tsv]
    no_skip: true

  - name: train-broad
    help: Train the encoder's adapters and the three components on every corpus.
    script:
      - python -m spacy train configs/en.cfg --output training/broad --gpu-id ${vars.gpu}
    deps: [configs/en.cfg, corpus]
    outputs: [training/broad/model-last]

  - name: train-dense
    help: Go on training with the densely labelled corpora.
    script:
      - python -m spacy train configs/en-dense.cfg --output training/dense --gpu-id ${vars.gpu}
    deps: [configs/en-dense.cfg, corpus, training/broad/model-last]
    outputs: [training/dense/model-last]

  - name: collages
    help: Fill in DocRED's missing facts with that model, and cut the corpora into collages of excerpts.
    script:
      - python scripts/make_collages.py training/dense/model-last corpus training/collages
    deps: [scripts/make_collages.py, corpus, training/dense/model-last]
    outputs: [training/collages]

  - name: train-collages
    help: Go on training with the collages.
    script:
      - python -m spacy train configs/en-collages.cfg --output training/final --gpu-id ${vars.gpu}
    deps: [configs/en-collages.cfg, corpus, training/collages, training/dense/model-last]
    outputs: [training/final/model-last]

  - name: package
    help: Put the pipeline where spacy.load("nlpfcis") finds it.
    script:
      - python scripts/package_pipeline.py training/final/model-last src/nlpfcis/pipelines/en
    deps: [training/final/model-last]
    outputs: [src/nlpfcis/pipelines/en]

  - name: evaluate
    help: Score the packaged pipeline on the dev sets.
    script:
      - python scripts/evaluate_pipeline.py nlpfcis corpus metrics/en.json
    no_skip: true
