# The patterns of clutter.py. Each {name} is filled from its own list here, or else by that script.

author:
  - "{given} {family}"
  - "{given} {family}"
  - "{given} {letter}. {family}"
  - "{letter}. {family}"
  - "{family}, {letter}."
  - "{family} {letter}"
  - "{family} {letter} {letter}"
  - "{family}, {given}"
title:
  - "{Method} for {Task}"
  - "{Task} with {Method}"
  - "{Task} based on {Method}"
  - "{Task} using {Method}"
  - "A study of {OtherScientificTerm} in {Task}"
  - "{word}: {Method} for {Task}"
  - "Improving {Task} via {Method}"
  - "{Material}: a resource for {Task}"
  - "On {OtherScientificTerm}"
  - "A survey of {Task}"
  - "{fragment}"
  - "{fragment}"
field:
  - "Computational Linguistics"
  - "Artificial Intelligence"
  - "Machine Learning"
  - "Computer Vision"
  - "Natural Language Processing"
  - "Software Engineering"
  - "Information Systems"
  - "Medical Informatics"
  - "Language Resources and Evaluation"
  - "Neural Networks"
  - "Data Mining"
  - "Molecular Biology"
  - "{Task}"
meeting:
  - "Proceedings of the {small}th {kind} on {field}"
  - "Proceedings of the {year} {kind} on {field} ({acronym})"
  - "Proc. {acronym} {year}"
  - "{acronym}"
  - "Advances in {field}"
  - "Proceedings of {acronym}"
  - "Proceedings of the {small}th Annual Meeting of the Association for {field} (Volume 1: Long Papers)"
  - "{year} IEEE {kind} on {field}"
  - "Proceedings of the {kind} on Empirical Methods in {field}"
kind: ["Conference", "International Conference", "Workshop", "Symposium", "Joint Conference"]
journal:
  - "Journal of {field}"
  - "IEEE Transactions on {field}"
  - "ACM Trans. {field}"
  - "{field}"
  - "{field} Letters"
publisher: ["Springer", "IEEE", "ACM", "{ORG}", "Association for {field}", "{LOC} University Press"]
pages: ["{large}-{large}", "{large}–{large}", "{large} - {large}", "{small}-{small}"]
preprint:
  - "arXiv preprint arXiv:{large}.{large}"
  - "CoRR, abs/{large}.{large}"
  - "https://doi.org/10.{large}/{word}"
reference:
  - "{authors}. {year}. {title}. In {meeting}, pages {pages}, {LOC}, {LOC}. {publisher}."
  - "{authors}. {year}. {title}. {journal}, {small}({digit}):{pages}."
  - "{authors}. {year}. {title}. {preprint}."
  - "{authors} ({year}). {title}. {journal}, {small}({digit}), {pages}."
  - "{authors}, “{title},” in {meeting}. {publisher}, {year}, pp. {pages}."
  - "{authors}, “{title},” {journal}, vol. {small}, no. {digit}, pp. {pages}, {year}."
  - "{authors}. {title}[J]. {journal}, {year}, {small}({digit}): {pages}."
  - "{authors}. {title}[C]//{meeting}. {year}:{pages}."
  - "{authors}. {title}[C]// {meeting}. {LOC}: {publisher}, {year}: {pages}."
  - "{authors}. {title}. {journal}. {year};{small}:{pages}."
  - "{authors}, {title}, {preprint}, {year}."
affiliation:
  - "{LOC} University, {LOC}, {LOC}"
  - "School of {field}, {ORG}, {LOC} {large}{small}, {LOC}"
  - "Department of {field}, University of {LOC}"
  - "{ORG}, {LOC} {family}@{word}.edu"
  - "{digit} {ORG}"
byline:
  - "{authors} {affiliation}"
  - "{authors}, Member, IEEE"
  - "{authors} {digit}, * {affiliation} {affiliation}"
masthead:
  - "{journal} ISSN: {large}-{large} | Vol. {small}, No. {digit}, {year} {small}"
  - "{small}"
  - "{large}"
  - "{meeting}, pages {pages} ©{year} {publisher}"
  - "{journal} {small} ({year}) {pages}"
  - "Page {small} of {small}"
cited: ["{family} et al.", "{family} et al.", "{family} and {family}", "{family}"]
citing: ["{cited} [{small}]", "{cited} ({year})", "{cited}[{small}]"]
citation:
  - "[{small}]"
  - "[{small}]"
  - "[{digit}]"
  - "[{small}, {small}]"
  - "[{small}], [{small}]"
  - "[{small}-{small}]"
  - "({cited}, {year})"
  - "({cited}, {year}; {cited}, {year})"
  - "{small}"
  - "(see {pointer})"
  - ", as shown in {pointer}"
  - "in {pointer}"
pointer:
  - "Table {digit}"
  - "Figure {digit}"
  - "Fig. {digit}"
  - "Section {digit}.{digit}"
  - "equation ({small})"
  - "formula ({digit})"
  - "Eq. {digit}"
  - "Tables {digit} and {digit}"
  - "Appendix {letter}"
heading:
  - "{digit}. {topic}"
  - "{digit}.{digit}. {topic}"
  - "{digit}.{digit}.{digit}. {topic}"
  - "{digit} {topic}"
topic:
  - "Introduction"
  - "Related work"
  - "Methods"
  - "Experiments"
  - "Results"
  - "Conclusion"
  - "Discussion"
  - "Setup"
greek: ["α", "β", "γ", "δ", "θ", "λ", "μ", "σ", "φ", "π",
  "Σ", "∂", "𝑊", "𝑥", "𝑏", "ℎ", "𝐴", "\uf061", "\uf07b", "\uf0e5", "\ufffd"]
symbol:
  - "{letter}"
  - "{letter}{letter}"
  - "{letter}{digit}"
  - "{greek}"
  - "{letter}{letter}-1"
  - "{letter}_{letter}"
  - "{digit}"
operator: ["+", "−", "×", "·", "=", ",", "∈", "/", "⊗", "|", ";", "\uf03d", "\uf02b", "", "", ""]
term:
  - "{symbol}"
  - "{symbol} {symbol}"
  - "{symbol}({symbol})"
  - "{symbol}{operator}{symbol}"
  - "{term} {operator} {term}"
  - "{function}({term})"
  - "[{symbol}; {symbol}]"
  - "{symbol}, …, {symbol}"
function: ["tanh", "log", "exp", "max", "softmax", "P", "f", "{greek}"]
formula:
  - "{symbol} = {term} {operator} {term} ({small})"
  - "{term} = {term} {operator} {term} {operator} {term}"
  - "{formula} {formula}"
  - "{formula} where {symbol} is {term}, and {symbol}, {symbol} denote {term}."
figure: ["{small}.{small}", "{small}.{digit}", "0.{large}", "{large}", "{small}.{digit}k", "{small}.{digit}%"]
interruption: ["{formula}", "{formula}", "{table}", "{heading}", "{heading}", "{masthead}", "{pointer}."]
pinyin: ["wang", "li", "zhang", "liu", "chen", "yang", "zhao", "huang", "zhou", "wu", "xu", "sun", "hu",
  "zhu", "gao", "lin", "he", "guo", "ma", "luo", "xie", "wei", "jie", "yu", "ming", "xiao"]
