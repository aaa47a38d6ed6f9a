"""The tasks, by their flag and by their pipeline."""

from typing import Any

from .relation_task import RelationTask
from .tagging_task import TaggingTask
from .task import Task

TASKS: dict[str, Task] = {task.flag: task for task in (RelationTask(), TaggingTask())}


def task_of(model: Any) -> Task:
    return next(task for task in TASKS.values() if task.pipeline in model.pipeline_tasks)
