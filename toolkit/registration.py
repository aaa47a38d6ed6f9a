"""Make the Auto classes and `pipeline` find this package's classes, with no remote code."""

import transformers
from transformers import AutoConfig, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

from .modeling.configuration_lattice import AglstmConfig, LanConfig
from .modeling.modeling_aglstm import AglstmForRelationClassification, AglstmModel
from .modeling.modeling_lan import LanForRelationClassification, LanForTokenClassification, LanModel
from .tokenization.tokenization_lattice import LatticeTokenizer

CONFIGS = {config.model_type: config for config in (LanConfig, AglstmConfig)}
TASK_MODELS = (LanForRelationClassification, AglstmForRelationClassification, LanForTokenClassification)

for model_type, config in CONFIGS.items():
    AutoConfig.register(model_type, config, exist_ok=True)
    AutoTokenizer.register(config, LatticeTokenizer, exist_ok=True)
for model in (LanModel, AglstmModel, *TASK_MODELS):
    getattr(transformers, model._auto_class).register(model.config_class, model, exist_ok=True)
for task_model in (LanForRelationClassification, LanForTokenClassification):
    PIPELINE_REGISTRY.register_pipeline(
        task_model.pipeline_tasks[0],
        task_model.pipeline_class(),
        getattr(transformers, task_model._auto_class),
        type="text",
    )
