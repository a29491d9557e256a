title: nlpfcis
description: One workflow an experiment. `en` rebuilds the ready-made English pipeline.

# For a trial of a `spacy train` step, set SPACY_CONFIG_OVERRIDES="--training.max_steps 20" in the environment.
vars:
  # A folder laid out as the assets below are.
  data: assets/downloads
  gpu: -1
  # DocRED's dev.json, or a part of it, from its authors. `spacy project assets` does not fetch it.
  docred_dev: docred/dev_part.json

directories: [corpus, training, metrics, packages]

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
  - dest: assets/downloads/bc5cdr/CDR_TrainingSet.PubTator.txt
    description: BC5CDR (Li et al., 2016)
    url: https://raw.githubusercontent.com/JHnlp/BioCreative-V-CDR-Corpus/3a4ab7038d97b46ebd5298700ce4f34390c7ec82/CDR_TrainingSet.PubTator.txt
    checksum: 45bb1f679d5b1a055eae3d4a9f67ac74
  - dest: assets/downloads/bc5cdr/CDR_DevelopmentSet.PubTator.txt
    url: https://raw.githubusercontent.com/JHnlp/BioCreative-V-CDR-Corpus/3a4ab7038d97b46ebd5298700ce4f34390c7ec82/CDR_DevelopmentSet.PubTator.txt
    checksum: 2dfda7a1dc66a5599417a9db2417084b
  - dest: assets/downloads/ccks2019/subtask1_training_part1.txt
    description: CCKS2019's clinical records (Yidu Cloud)
    url: https://raw.githubusercontent.com/GTyingzi/Chinese-Medical-Entity_Recognition/2bc652adeb26a3c7e0e1c09f490c7d2b7d097983/CCKS_2019_Task1/subtask1_training_part1.txt
    checksum: 9a0d20626b057f7f7d9a725f98d61e0d
  - dest: assets/downloads/ccks2019/subtask1_training_part2.txt
    url: https://raw.githubusercontent.com/GTyingzi/Chinese-Medical-Entity_Recognition/2bc652adeb26a3c7e0e1c09f490c7d2b7d097983/CCKS_2019_Task1/subtask1_training_part2.txt
    checksum: 6608003b69fd6c62c7917a440cebc8bb
  - dest: assets/downloads/zh-medical-dict/thuocl/THUOCL_medical.txt
    description: Medical terms (THUNLP)
    url: https://raw.githubusercontent.com/thunlp/THUOCL/a30ce79d895d01ab5132a5c74c29703ff7efb4cc/data/THUOCL_medical.txt
    checksum: 8b156f1cea98fc9d07861377a8749e7c
  - dest: assets/downloads/ecommerce-ner/train.txt.bieos
    description: E-commerce titles and their gazetteers (Ding et al., 2019)
    url: https://raw.githubusercontent.com/PhantomGrapes/MultiDigraphNER/b29aec76dc6edc4dd757ebd6d8c166df2c4b0630/data/ecommerce/train.txt.bieos
    checksum: 2c8cb4769a233c26da83e2231e8426ca
  - dest: assets/downloads/ecommerce-ner/dev.txt.bieos
    url: https://raw.githubusercontent.com/PhantomGrapes/MultiDigraphNER/b29aec76dc6edc4dd757ebd6d8c166df2c4b0630/data/ecommerce/dev.txt.bieos
    checksum: 07515209adc1c3a75ae81c1b66218362
  - dest: assets/downloads/ecommerce-ner/gazetteers/brand1.dic
    url: https://raw.githubusercontent.com/PhantomGrapes/MultiDigraphNER/b29aec76dc6edc4dd757ebd6d8c166df2c4b0630/data/dics/brand1.dic
    checksum: e7700a0ec859cccb4ae084940a2b65a3
  - dest: assets/downloads/ecommerce-ner/gazetteers/brand2.dic
    url: https://raw.githubusercontent.com/PhantomGrapes/MultiDigraphNER/b29aec76dc6edc4dd757ebd6d8c166df2c4b0630/data/dics/brand2.dic
    checksum: 14a14614887ed64863161f8d1dbcec43
  - dest: assets/downloads/ecommerce-ner/gazetteers/brand3.dic
    url: https://raw.githubusercontent.com/PhantomGrapes/MultiDigraphNER/b29aec76dc6edc4dd757ebd6d8c166df2c4b0630/data/dics/brand3.dic
    checksum: bfa470c5e1bbf67486dc4f01c44d804e
  - dest: assets/downloads/ecommerce-ner/gazetteers/brand4.dic
    url: https://raw.githubusercontent.com/PhantomGrapes/MultiDigraphNER/b29aec76dc6edc4dd757ebd6d8c166df2c4b0630/data/dics/brand4.dic
    checksum: 6a0a2e59a5fe0bca59564e0ab4a63cb2
  - dest: assets/downloads/ecommerce-ner/gazetteers/product1.dic
    url: https://raw.githubusercontent.com/PhantomGrapes/MultiDigraphNER/b29aec76dc6edc4dd757ebd6d8c166df2c4b0630/data/dics/product1.dic
    checksum: 1e46d22fd6b5d1d13281f4d873d3416c
  - dest: assets/downloads/ecommerce-ner/gazetteers/product2.dic
    url: https://raw.githubusercontent.com/PhantomGrapes/MultiDigraphNER/b29aec76dc6edc4dd757ebd6d8c166df2c4b0630/data/dics/product2.dic
    checksum: 7df71cf79256cc2b82a9a9fc79866f50
  - dest: assets/downloads/ecommerce-ner/gazetteers/product3.dic
    url: https://raw.githubusercontent.com/PhantomGrapes/MultiDigraphNER/b29aec76dc6edc4dd757ebd6d8c166df2c4b0630/data/dics/product3.dic
    checksum: cf48a0a6db0deeb7c85f4814e1ff935c
  - dest: assets/downloads/code-docstring/v2-repo-split/repo_split.parallel_declbodies.valid
    description: The code-docstring corpus, dev functions (Miceli Barone and Sennrich, 2017)
    url: https://raw.githubusercontent.com/EdinburghNLP/code-docstring-corpus/385207e41898dece913cafb8a5b31144014db29d/V2/repo_split/repo_split.parallel_declbodies.valid
    checksum: c26c966c5b4473e82f5dc1ba29217b1a
  - dest: assets/downloads/code-docstring/v2-repo-split/repo_split.parallel_desc.valid
    description: Their docstrings
    url: https://raw.githubusercontent.com/EdinburghNLP/code-docstring-corpus/385207e41898dece913cafb8a5b31144014db29d/V2/repo_split/repo_split.parallel_desc.valid
    checksum: 5a4401b775046fcd95a7d0aa6ca77586
  - dest: assets/downloads/ud-en-ewt/en_ewt-ud-dev.conllu
    description: UD English EWT
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/en_ewt-ud-dev.conllu
    checksum: cb1da95ff28a449cb9bc286c922e15e1
  - dest: assets/downloads/ud-en-ewt/en_ewt-ud-train.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/en_ewt-ud-train.conllu
    checksum: fa9865539033efcf99ea90f8b93d6646
  - dest: assets/downloads/ud-vi-vtb/vi_vtb-ud-train.conllu
    description: UD Vietnamese VTB
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Vietnamese-VTB/e8fa54835582fb5d0c767f19f0992675726fa084/vi_vtb-ud-train.conllu
    checksum: 53d3e24d03a079fff39e39abec262424
  - dest: assets/downloads/ud-vi-vtb/vi_vtb-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Vietnamese-VTB/e8fa54835582fb5d0c767f19f0992675726fa084/vi_vtb-ud-dev.conllu
    checksum: a29c65928f7f6407cb2dcb4061766d9a
  - dest: assets/downloads/ud-af-afribooms/af_afribooms-ud-train.conllu
    description: UD Afrikaans AfriBooms
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Afrikaans-AfriBooms/a6dd726120c8bf1a0f8fb40f6a9ca15e880a192a/af_afribooms-ud-train.conllu
    checksum: b848c5ff0f6508bedf13b5f5872dae58
  - dest: assets/downloads/ud-af-afribooms/af_afribooms-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Afrikaans-AfriBooms/a6dd726120c8bf1a0f8fb40f6a9ca15e880a192a/af_afribooms-ud-dev.conllu
    checksum: 99ae500b73050811517b2dd8dbbe94c9
  - dest: assets/downloads/ud-en-atis/en_atis-ud-train.conllu
    description: UD English ATIS
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-Atis/d1b43fe134cae17f65147e69accdf57c521d8af8/en_atis-ud-train.conllu
    checksum: 589e0c222f958917f09ef2195e76d356
  - dest: assets/downloads/ud-en-atis/en_atis-ud-dev.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-Atis/d1b43fe134cae17f65147e69accdf57c521d8af8/en_atis-ud-dev.conllu
    checksum: e0b2df5872fd956e7785352139a0b772
  - dest: assets/downloads/glue-rte/train.tsv
    description: RTE (the RTE challenges)
    url: https://raw.githubusercontent.com/marcwww/nlu_eval/ccd55c37de74ebd86c70ae58f67dceb0aa444f43/data/RTE/train.tsv
    checksum: 791051bd1bdc71a74ad2d674d5c256ca
  - dest: assets/downloads/glue-rte/dev.tsv
    url: https://raw.githubusercontent.com/marcwww/nlu_eval/ccd55c37de74ebd86c70ae58f67dceb0aa444f43/data/RTE/dev.tsv
    checksum: 973cb4178d4534cf745a01c309d4a66c
  - dest: assets/downloads/glue-mrpc/train.tsv
    description: MRPC (Dolan and Brockett, 2005)
    url: https://raw.githubusercontent.com/weiczhu/pytorch-pretrained-BERT/d2607d51ccd70721c014d3f154bf7c3b5fbf303d/glue_data/MRPC/train.tsv
    checksum: ce85e419c7df081267c9e01415f86fd7
  - dest: assets/downloads/glue-mrpc/dev.tsv
    url: https://raw.githubusercontent.com/weiczhu/pytorch-pretrained-BERT/d2607d51ccd70721c014d3f154bf7c3b5fbf303d/glue_data/MRPC/dev.tsv
    checksum: cbf6fb5d759c11c9cda50c7c876a3c81
  - dest: assets/downloads/multi30k/train.en.gz
    description: Multi30k (Elliott et al., 2016)
    url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.en.gz
    checksum: 0065d13af80720a55ca8153d126e6627
  - dest: assets/downloads/multi30k/train.de.gz
    url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.de.gz
    checksum: 81ff90b99829c0cd4b1b587d394afd39
  - dest: assets/downloads/multi30k/val.en.gz
    url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.en.gz
    checksum: 2b69aa9253948ac9f67e94917272dd40
  - dest: assets/downloads/multi30k/val.de.gz
    url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.de.gz
    checksum: 6e0e229eb049e3fc99a1ef02fb2d5f91
  - dest: assets/downloads/wnut17/wnut17train.conll
    description: WNUT17 (Derczynski et al., 2017)
    url: https://raw.githubusercontent.com/leondz/emerging_entities_17/e52a2d2a71ac1a051ca2d532eef28653c5c02603/wnut17train.conll
    checksum: c213127d9438fb2c64fe0fabe8644489
  - dest: assets/downloads/wnut17/emerging.dev.conll
    url: https://raw.githubusercontent.com/leondz/emerging_entities_17/e52a2d2a71ac1a051ca2d532eef28653c5c02603/emerging.dev.conll
    checksum: 29ad3845ac26a060fa3eecce3eb6c0fb
  - dest: assets/downloads/cluener/dev.json
    description: CLUENER, dev set (Xu et al., 2020)
    url: https://raw.githubusercontent.com/hemingkx/CLUENER2020/4bfd0b5fdd1537558f0c32dd28339af1f337afc9/BERT-CRF/data/clue/test.json
    checksum: ecf3cf49219eb6a5a32fe958da713f04

workflows:
  en: [en-convert, en-train-broad, en-train-dense, en-collages, en-train-collages, en-papers, en-train-papers, en-train-heads, en-package, en-evaluate]
  docred: [docred-convert, docred-train, docred-train-again, docred-evaluate]
  gcn: [docred-convert, gcn-train, gcn-evaluate]
  bc5cdr: [bc5cdr-train]
  ccks2019: [ccks2019-convert, ccks2019-train, ccks2019-evaluate, ccks2019-package]
  ecommerce: [ecommerce-convert, ecommerce-train, ecommerce-evaluate, ecommerce-package]
  code: [code-corpus, code-likelihood, code-reinforce, code-evaluate]
  ewt: [multitask-convert, ewt-train, ewt-benchmark]
  glue: [multitask-convert, glue-train]
  treebanks: [multitask-convert, treebanks-train]
  wnut17: [multitask-convert, wnut17-train]
  mlm: [multitask-convert, mlm-train]
  multi30k: [multitask-convert, multi30k-train]
  benchmarks: [en-convert, ccks2019-convert, ecommerce-convert, multitask-convert, benchmark-models, benchmark-entities, benchmark-precision, benchmark-sizes, benchmark-files, benchmark-memory, ewt-train, ewt-benchmark]

commands:
  - name: en-convert
    help: Check the downloads and write them as tables.
    script:
      - python scripts/prepare_corpora.py "${vars.data}" corpus/en
    outputs: [corpus/en]
    no_skip: true

  - name: en-train-broad
    help: Train the encoder's adapters and the three components on every corpus.
    script:
      - python -m spacy train configs/en.cfg --output training/broad --gpu-id ${vars.gpu}
    deps: [configs/en.cfg, corpus/en]
    outputs: [training/broad/model-last]

  - name: en-train-dense
    help: Go on training with the densely labelled corpora.
    script:
      - python -m spacy train configs/en-dense.cfg --output training/dense --gpu-id ${vars.gpu}
    deps: [configs/en-dense.cfg, corpus/en, training/broad/model-last]
    outputs: [training/dense/model-last]

  - name: en-collages
    help: Fill in DocRED's missing facts with that model, and cut the corpora into collages of excerpts.
    script:
      - python scripts/make_collages.py training/dense/model-last corpus/en training/collages
    deps: [scripts/make_collages.py, corpus/en, training/dense/model-last]
    outputs: [training/collages]

  - name: en-train-collages
    help: Go on training with the collages.
    script:
      - python -m spacy train configs/en-collages.cfg --output training/collaged --gpu-id ${vars.gpu}
    deps: [configs/en-collages.cfg, corpus/en, training/collages, training/dense/model-last]
    outputs: [training/collaged/model-last]

  - name: en-papers
    help: Make new collages with that model, and dress the abstracts as pages of papers.
    script:
      - python scripts/make_collages.py training/collaged/model-last corpus/en training/final-data --documents 1050
      - python scripts/make_papers.py training/collaged/model-last corpus/en training/final-data/papers.tsv
    deps: [scripts/make_collages.py, scripts/make_papers.py, scripts/clutter.yml, corpus/en, training/collaged/model-last]
    outputs: [training/final-data]

  - name: en-train-papers
    help: Go on training with those, and add sentences, parts of speech and lemmas.
    script:
      - python -m spacy train configs/en-papers.cfg --output training/papers --gpu-id ${vars.gpu}
    deps: [configs/en-papers.cfg, corpus/en, training/final-data, training/collaged/model-last]
    outputs: [training/papers/model-last]

  - name: en-train-heads
    help: Average the weights of the last two stages, and let the heads adjust.
    script:
      - python scripts/average_weights.py training/collaged/model-last training/papers/model-last training/averaged
      - python -m spacy train configs/en-heads.cfg --output training/heads --gpu-id ${vars.gpu}
    deps: [configs/en-heads.cfg, corpus/en, training/final-data, training/papers/model-last]
    outputs: [training/heads/model-last]

  - name: en-package
    help: Put the pipeline where spacy.load("nlpfcis") finds it.
    script:
      - python scripts/package_pipeline.py training/heads/model-last src/nlpfcis/pipelines/en
    deps: [training/heads/model-last]
    outputs: [src/nlpfcis/pipelines/en]

  - name: en-evaluate
    help: Score the packaged pipeline on the dev sets.
    script:
      - nlpfcis evaluate corpus/en/redocred-dev.tsv --model nlpfcis --known-labels --train corpus/en/docred.tsv --train corpus/en/redocred-train.tsv --given sentences --json metrics/redocred-sentences.json
      - nlpfcis evaluate corpus/en/redocred-dev.tsv --model nlpfcis --known-labels --train corpus/en/docred.tsv --train corpus/en/redocred-train.tsv --given mentions --json metrics/redocred-mentions.json
      - nlpfcis evaluate corpus/en/redocred-dev.tsv --model nlpfcis --known-labels --train corpus/en/docred.tsv --train corpus/en/redocred-train.tsv --given entities --json metrics/redocred-entities.json
      - nlpfcis evaluate corpus/en/scierc-dev.tsv --model nlpfcis --known-labels --train corpus/en/scierc-train.tsv --given sentences --json metrics/scierc-sentences.json
      - nlpfcis evaluate corpus/en/scierc-dev.tsv --model nlpfcis --known-labels --train corpus/en/scierc-train.tsv --given mentions --json metrics/scierc-mentions.json
      - nlpfcis evaluate corpus/en/scierc-dev.tsv --model nlpfcis --known-labels --train corpus/en/scierc-train.tsv --given entities --json metrics/scierc-entities.json
      - nlpfcis evaluate corpus/en/ewt-dev.tsv --model nlpfcis --given tokens --json metrics/ewt.json
      - nlpfcis evaluate corpus/en/ewt-dev-lower.tsv --model nlpfcis --given tokens --json metrics/ewt-lower.json
    no_skip: true

  - name: docred-convert
    help: As en-convert, with DocRED's dev documents too.
    script:
      - python scripts/prepare_corpora.py "${vars.data}" corpus/en --docred-dev "${vars.data}/${vars.docred_dev}"
    no_skip: true

  - name: docred-train
    help: Train doc_relations on DocRED's training set alone.
    script:
      - python -m spacy train configs/docred.cfg --output training/docred --gpu-id ${vars.gpu}
    deps: [configs/docred.cfg, corpus/en/docred.tsv]
    outputs: [training/docred/model-last]

  - name: docred-train-again
    help: Train for one more cycle, and average the weights at the ends of the two.
    script:
      - python -m spacy train configs/docred-again.cfg --output training/docred-again --gpu-id ${vars.gpu}
      - python scripts/average_weights.py training/docred/model-last training/docred-again/model-last training/docred-averaged --share 0.7
    deps: [configs/docred-again.cfg, corpus/en/docred.tsv, training/docred/model-last]
    outputs: [training/docred-averaged]

  - name: docred-evaluate
    help: Score it on the dev documents.
    script:
      - nlpfcis evaluate corpus/en/docred-dev.tsv --model training/docred-averaged --given entities --train corpus/en/docred.tsv --json metrics/docred.json
    no_skip: true

  - name: gcn-train
    help: Train the paper's model with and without its GCN. It needs the vectors of en_core_web_lg.
    script:
      - python -m spacy train configs/papers/gcn-relations.cfg --output training/gcn --gpu-id ${vars.gpu}
      - python -m spacy train configs/papers/gcn-relations.cfg --output training/no-gcn --components.doc_relations.model.graph_layers 0 --gpu-id ${vars.gpu}
    deps: [configs/papers/gcn-relations.cfg, corpus/en/docred.tsv]
    outputs: [training/gcn/model-last, training/no-gcn/model-last]

  - name: gcn-evaluate
    help: Score both on the dev documents.
    script:
      - nlpfcis evaluate corpus/en/docred-dev.tsv --model training/gcn/model-last --given entities --train corpus/en/docred.tsv --json metrics/gcn.json
      - nlpfcis evaluate corpus/en/docred-dev.tsv --model training/no-gcn/model-last --given entities --train corpus/en/docred.tsv --json metrics/no-gcn.json
    no_skip: true

  - name: bc5cdr-train
    help: Train entities, coreference and relations on PubTator files, with the defaults.
    script:
      - python scripts/check_assets.py "${vars.data}" bc5cdr
      - nlpfcis train "${vars.data}/bc5cdr/CDR_TrainingSet.PubTator.txt" --dev "${vars.data}/bc5cdr/CDR_DevelopmentSet.PubTator.txt" -o training/bc5cdr --overwrite --component mrc_ner entity_coref doc_relations --steps 500
    no_skip: true

  - name: ccks2019-convert
    help: Check the downloads and write them as tables.
    script:
      - python scripts/check_assets.py "${vars.data}" zh-medical-dict
      - python scripts/prepare_ccks.py "${vars.data}" corpus/ccks2019
    outputs: [corpus/ccks2019]
    no_skip: true

  - name: ccks2019-train
    help: Train radical_ner on CCKS2019.
    script:
      - python -m spacy train configs/ccks2019.cfg --output training/ccks2019 --paths.data "${vars.data}" --gpu-id ${vars.gpu}
    deps: [configs/ccks2019.cfg, corpus/ccks2019]
    outputs: [training/ccks2019/model-best]

  - name: ccks2019-evaluate
    help: Score it on the dev set.
    script:
      - nlpfcis evaluate corpus/ccks2019/dev.tsv --model training/ccks2019/model-best --json metrics/ccks2019.json --gpu-id ${vars.gpu}
    deps: [training/ccks2019/model-best]
    outputs: [metrics/ccks2019.json]

  - name: ccks2019-package
    help: Make a wheel of it.
    script:
      - python -m spacy package training/ccks2019/model-best packages --name ccks2019 --version 0.1.0 --build wheel --force
    deps: [training/ccks2019/model-best]

  - name: ecommerce-convert
    help: Check the downloads and write them as tables.
    script:
      - python scripts/check_assets.py "${vars.data}" ecommerce-ner
      - nlpfcis convert "${vars.data}/ecommerce-ner/train.txt.bieos" "${vars.data}/ecommerce-ner/dev.txt.bieos" -o corpus/ecommerce --to tsv
    outputs: [corpus/ecommerce]
    no_skip: true

  - name: ecommerce-train
    help: Train mrc_ner on E-commerce.
    script:
      - python -m spacy train configs/ecommerce.cfg --output training/ecommerce --paths.data "${vars.data}" --gpu-id ${vars.gpu}
    deps: [configs/ecommerce.cfg, corpus/ecommerce]
    outputs: [training/ecommerce/model-best]

  - name: ecommerce-evaluate
    help: Score it on the dev set.
    script:
      - nlpfcis evaluate corpus/ecommerce/dev.txt.tsv --model training/ecommerce/model-best --json metrics/ecommerce.json --gpu-id ${vars.gpu}
    deps: [training/ecommerce/model-best]
    outputs: [metrics/ecommerce.json]

  - name: ecommerce-package
    help: Make a wheel of it.
    script:
      - python -m spacy package training/ecommerce/model-best packages --name ecommerce --version 0.1.0 --build wheel --force
    deps: [training/ecommerce/model-best]

  - name: code-corpus
    help: Pair functions with their docstrings, from the standard library, the installed packages and eight more.
    script:
      - python scripts/check_assets.py "${vars.data}" code-docstring
      - python -m pip install --no-deps --no-compile --prefer-binary --target corpus/code-packages astropy==8.0.3 django==5.2.20 matplotlib==3.11.2 nltk==3.10.4 scikit-learn==1.9.1 scipy==1.17.1 sqlalchemy==2.1.10 twisted==26.10.0
      - python scripts/prepare_code_corpus.py corpus/code --packages corpus/code-packages --unlike "${vars.data}/code-docstring/v2-repo-split/repo_split.parallel_declbodies.valid"
    outputs: [corpus/code]

  - name: code-likelihood
    help: Train code_summarizer's actor by likelihood.
    script:
      - python -m spacy train configs/code.cfg --output training/code-likelihood --gpu-id ${vars.gpu}
    deps: [configs/code.cfg, corpus/code]
    outputs: [training/code-likelihood/model-last]

  - name: code-reinforce
    help: Train its critic, and then actor and critic together.
    script:
      - python -m spacy train configs/code-reinforce.cfg --output training/code --gpu-id ${vars.gpu}
    deps: [configs/code-reinforce.cfg, corpus/code, training/code-likelihood/model-last]
    outputs: [training/code/model-last]

  - name: code-evaluate
    help: Score both models and the baselines.
    script:
      - python scripts/evaluate_summaries.py corpus/code/dev.jsonl "${vars.data}/code-docstring/v2-repo-split/repo_split.parallel_declbodies.valid" --baselines corpus/code --model training/code-likelihood/model-last --model training/code/model-last --beams 1 --beams 4 --show 10
    no_skip: true

  - name: multitask-convert
    help: Lay out the data of the multi-task experiments.
    script:
      - python scripts/prepare_multitask.py "${vars.data}" corpus/multitask
    no_skip: true

  - name: ewt-train
    help: Train parts of speech, lemmas and trees in one model.
    script:
      - python -m nlpfcis train --datasets configs/multitask/ewt.json -o training/ewt --overwrite --encoder sentence-transformers/all-MiniLM-L12-v2 --steps 600 --set training.optimizer.learn_rate=0.002 --set training.optimizer.encoder_rate=0.002 --set training.dropout=0.0
    no_skip: true

  - name: ewt-benchmark
    help: Time that model against spaCy's tagger, lemmatizer and parser on the same encoder.
    script:
      - python benchmarks/tasks.py training/ewt/model-best corpus/multitask/ewt-train.conllu
    no_skip: true

  - name: glue-train
    help: Train RTE and MRPC in one model.
    script:
      - python -m nlpfcis train --datasets configs/multitask/glue.json -o training/glue --overwrite --encoder sentence-transformers/all-MiniLM-L12-v2 --steps 1000 --set training.batcher.size=800
    no_skip: true

  - name: treebanks-train
    help: Train Afrikaans alone, with three other treebanks, and with those and smoothing.
    script:
      - python -m nlpfcis train --datasets configs/multitask/afrikaans.json -o training/afrikaans-epoch --overwrite --lang xx --steps 85
      - python -m nlpfcis train --datasets configs/multitask/afrikaans.json -o training/afrikaans --overwrite --lang xx --steps 300
      - python -m nlpfcis train --datasets configs/multitask/treebanks.json -o training/treebanks --overwrite --lang xx --steps 300
      - python -m nlpfcis train --datasets configs/multitask/treebanks.json -o training/treebanks-smoothed --overwrite --lang xx --steps 300 --smoothing 0.5
    no_skip: true

  - name: wnut17-train
    help: Train seq_bio on tweets.
    script:
      - python -m nlpfcis train --datasets configs/multitask/wnut17.json -o training/wnut17 --overwrite --steps 400
    no_skip: true

  - name: mlm-train
    help: Train a masked language model on the same tweets.
    script:
      - python -m nlpfcis train --datasets configs/multitask/mlm.json -o training/mlm --overwrite --steps 150 --set training.eval_frequency=50
    no_skip: true

  - name: multi30k-train
    help: Train seq2seq from English to German.
    script:
      - python -m nlpfcis train --datasets configs/multitask/multi30k.json -o training/multi30k --overwrite --steps 1500 --set training.optimizer.learn_rate=0.002
    no_skip: true

  - name: benchmark-models
    help: Train each component briefly. An untrained one finds nothing, which takes less time.
    script:
      - nlpfcis train corpus/en/redocred-train.tsv --dev corpus/en/redocred-dev.tsv -o training/benchmarks/en-mrc_ner --component mrc_ner --minutes 2 --overwrite
      - nlpfcis train corpus/en/redocred-train.tsv --dev corpus/en/redocred-dev.tsv -o training/benchmarks/en-radical_ner --component radical_ner --minutes 2 --overwrite
      - python benchmarks/stock.py corpus/en/redocred-train.tsv corpus/en/redocred-dev.tsv training/benchmarks/en-stock --minutes 2 --lang en
      - python benchmarks/stock.py corpus/en/redocred-train.tsv corpus/en/redocred-dev.tsv training/benchmarks/en-cnn --minutes 2 --lang en --cnn
      - nlpfcis train corpus/ecommerce/train.txt.tsv --dev corpus/ecommerce/dev.txt.tsv -o training/benchmarks/zh-mrc_ner --component mrc_ner --dictionary "${vars.data}/ecommerce-ner/gazetteers" --steps 25 --overwrite --set training.eval_frequency=25 --set corpora.dev.limit=50
      - nlpfcis train corpus/ccks2019/train.tsv --dev corpus/ccks2019/dev.tsv -o training/benchmarks/zh-radical_ner --component radical_ner --dictionary "${vars.data}/zh-medical-dict/thuocl/THUOCL_medical.txt" --steps 25 --overwrite --set training.eval_frequency=25 --set corpora.dev.limit=5
      - nlpfcis train --datasets configs/multitask/wnut17.json -o training/benchmarks/seq_bio --steps 100 --overwrite
      - nlpfcis train --datasets configs/multitask/sentences.json -o training/benchmarks/classification --steps 10 --overwrite
      - nlpfcis train --datasets configs/multitask/multi30k.json -o training/benchmarks/seq2seq --steps 150 --overwrite --set training.optimizer.learn_rate=0.002
      - nlpfcis train --datasets configs/multitask/ewt.json -o training/benchmarks/dependency --steps 150 --overwrite --set training.optimizer.learn_rate=0.002
    outputs: [training/benchmarks]

  - name: benchmark-entities
    help: Time the entity components and the ready-made pipeline against stock. Run nothing else meanwhile.
    script:
      - python scripts/check_assets.py "${vars.data}" cluener
      - python benchmarks/entities.py training/benchmarks/en-mrc_ner/model-best corpus/en/docred.tsv --peers
      - python benchmarks/entities.py training/benchmarks/en-radical_ner/model-best corpus/en/docred.tsv
      - python benchmarks/entities.py training/benchmarks/zh-mrc_ner/model-best corpus/ecommerce/dev.txt.tsv --words 4000 --rounds 2
      - python benchmarks/entities.py training/benchmarks/zh-radical_ner/model-best corpus/ccks2019/dev.tsv --words 4000 --rounds 2
      - python benchmarks/entities.py nlpfcis corpus/en/docred.tsv --calls
      - python benchmarks/chart.py corpus/en/redocred-dev.tsv metrics/chart.png "mrc_ner=training/benchmarks/en-mrc_ner/model-best" "radical_ner=training/benchmarks/en-radical_ner/model-best" "stock transformer + ner=training/benchmarks/en-stock" "spaCy's CNN + ner=training/benchmarks/en-cnn"
      - python benchmarks/questions.py "${vars.data}/cluener/dev.json"
    no_skip: true

  - name: benchmark-precision
    help: Score the ready-made pipeline in each precision.
    script:
      - python benchmarks/precision.py corpus/en/redocred-dev.tsv
      - python benchmarks/precision.py corpus/en/redocred-dev.tsv --given entities
      - python benchmarks/precision.py corpus/en/scierc-dev.tsv
      - python benchmarks/precision.py corpus/en/scierc-dev.tsv --given entities
      - python benchmarks/precision.py corpus/en/ewt-dev.tsv --given tokens
    no_skip: true

  - name: benchmark-sizes
    help: Time the components on inputs from a sentence to a million tokens.
    script:
      - python benchmarks/sizes.py corpus/en/redocred-train.tsv nlpfcis training/benchmarks/en-radical_ner/model-best training/benchmarks/seq_bio/model-best training/benchmarks/classification/model-best training/benchmarks/dependency/model-best training/benchmarks/seq2seq/model-best
    no_skip: true

  - name: benchmark-files
    help: Time the converter, the report, workers and a Dask cluster.
    script:
      - python scripts/check_assets.py "${vars.data}" ud-en-ewt
      - python benchmarks/convert.py assets/sample-paper.tsv --treebank "${vars.data}/ud-en-ewt/en_ewt-ud-train.conllu"
      - python benchmarks/report.py "${vars.data}/re-docred/dev_revised.json"
      - python benchmarks/batch.py convert corpus/en/ewt-dev.tsv
      - python benchmarks/batch.py cluster corpus/en/ewt-dev.tsv
      - python benchmarks/batch.py small corpus/en/ewt-dev.tsv
      - python benchmarks/batch.py agreement corpus/en/ewt-dev.tsv
    no_skip: true

  - name: benchmark-memory
    help: Follow the ready-made pipeline's memory over five million tokens.
    script:
      - python benchmarks/batch.py memory corpus/en/ewt-dev.tsv
    no_skip: true
