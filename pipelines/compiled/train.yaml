# PIPELINE DEFINITION
# Name: tendsto-train
# Description: Train a challenger of each model, and promote those that beat their champions.
# Inputs:
#    day: str [Default: '']
#    models: list [Default: ['significance', 'preference', 'summaries', 'reviews', 'tagger']]
#    preset: str [Default: 'full']
components:
  comp-finish-training:
    executorLabel: exec-finish-training
  comp-train-model:
    executorLabel: exec-train-model
    inputDefinitions:
      parameters:
        day:
          parameterType: STRING
        device:
          parameterType: STRING
        name:
          parameterType: STRING
        preset:
          parameterType: STRING
        wanted:
          parameterType: LIST
  comp-train-model-2:
    executorLabel: exec-train-model-2
    inputDefinitions:
      parameters:
        day:
          parameterType: STRING
        device:
          parameterType: STRING
        name:
          parameterType: STRING
        preset:
          parameterType: STRING
        wanted:
          parameterType: LIST
  comp-train-model-3:
    executorLabel: exec-train-model-3
    inputDefinitions:
      parameters:
        day:
          parameterType: STRING
        device:
          parameterType: STRING
        name:
          parameterType: STRING
        preset:
          parameterType: STRING
        wanted:
          parameterType: LIST
  comp-train-model-4:
    executorLabel: exec-train-model-4
    inputDefinitions:
      parameters:
        day:
          parameterType: STRING
        device:
          parameterType: STRING
        name:
          parameterType: STRING
        preset:
          parameterType: STRING
        wanted:
          parameterType: LIST
  comp-train-model-5:
    executorLabel: exec-train-model-5
    inputDefinitions:
      parameters:
        day:
          parameterType: STRING
        device:
          parameterType: STRING
        name:
          parameterType: STRING
        preset:
          parameterType: STRING
        wanted:
          parameterType: LIST
deploymentSpec:
  executors:
    exec-finish-training:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - finish_training
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef finish_training() -> None:\n    \"\"\"Note the time, for the\
          \ alert on a pipeline that has stopped running.\"\"\"\n    from tendsto_components.step\
          \ import note_finish, step\n\n    with step() as engine:\n        note_finish(engine,\
          \ \"train\")\n\n"
        image: tendsto:0.1.0
        resources:
          cpuRequest: 0.5
          memoryLimit: 1.073741824
          memoryRequest: 1.073741824
          resourceCpuRequest: '0.5'
          resourceMemoryLimit: 1Gi
          resourceMemoryRequest: 1Gi
    exec-train-model:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train_model
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train_model(name: str, wanted: list[str], preset: str, day: str,\
          \ device: str) -> None:\n    \"\"\"Make or draw the data, train, evaluate,\
          \ register, and promote a winner.\n\n    It is one step so that neither\
          \ a training set nor what was learned from it passes through KFP.\n    \"\
          \"\"\n    from tendsto.model import Terms\n    from tendsto_components.step\
          \ import day_of, say, step\n    from tendsto_engine.lifecycle.contest import\
          \ run_contest\n\n    if name in wanted:\n        with step() as engine:\n\
          \            terms = Terms(day=day_of(day), preset=preset, device=device)\n\
          \            say(f\"{name}: {run_contest(engine, name, terms).reason}\"\
          )\n\n"
        image: tendsto:0.1.0-cuda
        resources:
          accelerator:
            count: '1'
            resourceCount: '1'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 2.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '2'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-train-model-2:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train_model
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train_model(name: str, wanted: list[str], preset: str, day: str,\
          \ device: str) -> None:\n    \"\"\"Make or draw the data, train, evaluate,\
          \ register, and promote a winner.\n\n    It is one step so that neither\
          \ a training set nor what was learned from it passes through KFP.\n    \"\
          \"\"\n    from tendsto.model import Terms\n    from tendsto_components.step\
          \ import day_of, say, step\n    from tendsto_engine.lifecycle.contest import\
          \ run_contest\n\n    if name in wanted:\n        with step() as engine:\n\
          \            terms = Terms(day=day_of(day), preset=preset, device=device)\n\
          \            say(f\"{name}: {run_contest(engine, name, terms).reason}\"\
          )\n\n"
        image: tendsto:0.1.0-cuda
        resources:
          accelerator:
            count: '1'
            resourceCount: '1'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 2.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '2'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-train-model-3:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train_model
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train_model(name: str, wanted: list[str], preset: str, day: str,\
          \ device: str) -> None:\n    \"\"\"Make or draw the data, train, evaluate,\
          \ register, and promote a winner.\n\n    It is one step so that neither\
          \ a training set nor what was learned from it passes through KFP.\n    \"\
          \"\"\n    from tendsto.model import Terms\n    from tendsto_components.step\
          \ import day_of, say, step\n    from tendsto_engine.lifecycle.contest import\
          \ run_contest\n\n    if name in wanted:\n        with step() as engine:\n\
          \            terms = Terms(day=day_of(day), preset=preset, device=device)\n\
          \            say(f\"{name}: {run_contest(engine, name, terms).reason}\"\
          )\n\n"
        image: tendsto:0.1.0-cuda
        resources:
          accelerator:
            count: '1'
            resourceCount: '1'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuRequest: 2.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '2'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-train-model-4:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train_model
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train_model(name: str, wanted: list[str], preset: str, day: str,\
          \ device: str) -> None:\n    \"\"\"Make or draw the data, train, evaluate,\
          \ register, and promote a winner.\n\n    It is one step so that neither\
          \ a training set nor what was learned from it passes through KFP.\n    \"\
          \"\"\n    from tendsto.model import Terms\n    from tendsto_components.step\
          \ import day_of, say, step\n    from tendsto_engine.lifecycle.contest import\
          \ run_contest\n\n    if name in wanted:\n        with step() as engine:\n\
          \            terms = Terms(day=day_of(day), preset=preset, device=device)\n\
          \            say(f\"{name}: {run_contest(engine, name, terms).reason}\"\
          )\n\n"
        image: tendsto:0.1.0
        resources:
          cpuRequest: 2.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '2'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-train-model-5:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train_model
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train_model(name: str, wanted: list[str], preset: str, day: str,\
          \ device: str) -> None:\n    \"\"\"Make or draw the data, train, evaluate,\
          \ register, and promote a winner.\n\n    It is one step so that neither\
          \ a training set nor what was learned from it passes through KFP.\n    \"\
          \"\"\n    from tendsto.model import Terms\n    from tendsto_components.step\
          \ import day_of, say, step\n    from tendsto_engine.lifecycle.contest import\
          \ run_contest\n\n    if name in wanted:\n        with step() as engine:\n\
          \            terms = Terms(day=day_of(day), preset=preset, device=device)\n\
          \            say(f\"{name}: {run_contest(engine, name, terms).reason}\"\
          )\n\n"
        image: tendsto:0.1.0
        resources:
          cpuRequest: 2.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '2'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
pipelineInfo:
  description: Train a challenger of each model, and promote those that beat their
    champions.
  name: tendsto-train
root:
  dag:
    tasks:
      finish-training:
        cachingOptions: {}
        componentRef:
          name: comp-finish-training
        dependentTasks:
        - train-model
        - train-model-2
        - train-model-3
        - train-model-4
        - train-model-5
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: finish-training
      train-model:
        cachingOptions: {}
        componentRef:
          name: comp-train-model
        inputs:
          parameters:
            day:
              componentInputParameter: day
            device:
              runtimeValue:
                constant: cuda
            name:
              runtimeValue:
                constant: significance
            preset:
              componentInputParameter: preset
            wanted:
              componentInputParameter: models
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: train significance
      train-model-2:
        cachingOptions: {}
        componentRef:
          name: comp-train-model-2
        dependentTasks:
        - train-model
        inputs:
          parameters:
            day:
              componentInputParameter: day
            device:
              runtimeValue:
                constant: cuda
            name:
              runtimeValue:
                constant: preference
            preset:
              componentInputParameter: preset
            wanted:
              componentInputParameter: models
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: train preference
      train-model-3:
        cachingOptions: {}
        componentRef:
          name: comp-train-model-3
        inputs:
          parameters:
            day:
              componentInputParameter: day
            device:
              runtimeValue:
                constant: cuda
            name:
              runtimeValue:
                constant: summaries
            preset:
              componentInputParameter: preset
            wanted:
              componentInputParameter: models
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: train summaries
      train-model-4:
        cachingOptions: {}
        componentRef:
          name: comp-train-model-4
        inputs:
          parameters:
            day:
              componentInputParameter: day
            device:
              runtimeValue:
                constant: auto
            name:
              runtimeValue:
                constant: reviews
            preset:
              componentInputParameter: preset
            wanted:
              componentInputParameter: models
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: train reviews
      train-model-5:
        cachingOptions: {}
        componentRef:
          name: comp-train-model-5
        inputs:
          parameters:
            day:
              componentInputParameter: day
            device:
              runtimeValue:
                constant: auto
            name:
              runtimeValue:
                constant: tagger
            preset:
              componentInputParameter: preset
            wanted:
              componentInputParameter: models
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: train tagger
  inputDefinitions:
    parameters:
      day:
        defaultValue: ''
        isOptional: true
        parameterType: STRING
      models:
        defaultValue:
        - significance
        - preference
        - summaries
        - reviews
        - tagger
        isOptional: true
        parameterType: LIST
      preset:
        defaultValue: full
        isOptional: true
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-finish-training:
          activeDeadlineSeconds: '7200'
          configMapAsEnv:
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_HOME
              envVar: TENDSTO_HOME
            - configMapKey: TENDSTO_REGISTRY_URL
              envVar: TENDSTO_REGISTRY_URL
            - configMapKey: TENDSTO_TOMBSTONES
              envVar: TENDSTO_TOMBSTONES
            - configMapKey: TENDSTO_WORKSPACE
              envVar: TENDSTO_WORKSPACE
            optional: false
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_CATALOG
              envVar: TENDSTO_CATALOG
            - configMapKey: TENDSTO_RETENTION_DAYS
              envVar: TENDSTO_RETENTION_DAYS
            optional: true
          podMetadata:
            labels:
              app.kubernetes.io/component: pipeline
              app.kubernetes.io/part-of: tendsto
          pvcMount:
          - constant: tendsto-shared
            mountPath: /shared
            pvcNameParameter:
              runtimeValue:
                constant: tendsto-shared
          secretAsEnv:
          - keyToEnv:
            - envVar: TENDSTO_DATABASE_URL
              secretKey: TENDSTO_DATABASE_URL
            - envVar: TENDSTO_REDIS_URL
              secretKey: TENDSTO_REDIS_URL
            optional: false
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
          - keyToEnv:
            - envVar: TENDSTO_OFFLINE_URL
              secretKey: TENDSTO_OFFLINE_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
        exec-train-model:
          activeDeadlineSeconds: '43200'
          configMapAsEnv:
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_HOME
              envVar: TENDSTO_HOME
            - configMapKey: TENDSTO_REGISTRY_URL
              envVar: TENDSTO_REGISTRY_URL
            - configMapKey: TENDSTO_TOMBSTONES
              envVar: TENDSTO_TOMBSTONES
            - configMapKey: TENDSTO_WORKSPACE
              envVar: TENDSTO_WORKSPACE
            optional: false
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_CATALOG
              envVar: TENDSTO_CATALOG
            - configMapKey: TENDSTO_RETENTION_DAYS
              envVar: TENDSTO_RETENTION_DAYS
            optional: true
          nodeSelector:
            labels:
              nvidia.com/gpu.present: 'true'
          podMetadata:
            labels:
              app.kubernetes.io/component: pipeline
              app.kubernetes.io/part-of: tendsto
          pvcMount:
          - constant: tendsto-shared
            mountPath: /shared
            pvcNameParameter:
              runtimeValue:
                constant: tendsto-shared
          secretAsEnv:
          - keyToEnv:
            - envVar: TENDSTO_DATABASE_URL
              secretKey: TENDSTO_DATABASE_URL
            - envVar: TENDSTO_REDIS_URL
              secretKey: TENDSTO_REDIS_URL
            optional: false
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
          - keyToEnv:
            - envVar: TENDSTO_OFFLINE_URL
              secretKey: TENDSTO_OFFLINE_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
        exec-train-model-2:
          activeDeadlineSeconds: '43200'
          configMapAsEnv:
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_HOME
              envVar: TENDSTO_HOME
            - configMapKey: TENDSTO_REGISTRY_URL
              envVar: TENDSTO_REGISTRY_URL
            - configMapKey: TENDSTO_TOMBSTONES
              envVar: TENDSTO_TOMBSTONES
            - configMapKey: TENDSTO_WORKSPACE
              envVar: TENDSTO_WORKSPACE
            optional: false
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_CATALOG
              envVar: TENDSTO_CATALOG
            - configMapKey: TENDSTO_RETENTION_DAYS
              envVar: TENDSTO_RETENTION_DAYS
            optional: true
          nodeSelector:
            labels:
              nvidia.com/gpu.present: 'true'
          podMetadata:
            labels:
              app.kubernetes.io/component: pipeline
              app.kubernetes.io/part-of: tendsto
          pvcMount:
          - constant: tendsto-shared
            mountPath: /shared
            pvcNameParameter:
              runtimeValue:
                constant: tendsto-shared
          secretAsEnv:
          - keyToEnv:
            - envVar: TENDSTO_DATABASE_URL
              secretKey: TENDSTO_DATABASE_URL
            - envVar: TENDSTO_REDIS_URL
              secretKey: TENDSTO_REDIS_URL
            optional: false
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
          - keyToEnv:
            - envVar: TENDSTO_OFFLINE_URL
              secretKey: TENDSTO_OFFLINE_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
        exec-train-model-3:
          activeDeadlineSeconds: '43200'
          configMapAsEnv:
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_HOME
              envVar: TENDSTO_HOME
            - configMapKey: TENDSTO_REGISTRY_URL
              envVar: TENDSTO_REGISTRY_URL
            - configMapKey: TENDSTO_TOMBSTONES
              envVar: TENDSTO_TOMBSTONES
            - configMapKey: TENDSTO_WORKSPACE
              envVar: TENDSTO_WORKSPACE
            optional: false
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_CATALOG
              envVar: TENDSTO_CATALOG
            - configMapKey: TENDSTO_RETENTION_DAYS
              envVar: TENDSTO_RETENTION_DAYS
            optional: true
          nodeSelector:
            labels:
              nvidia.com/gpu.present: 'true'
          podMetadata:
            labels:
              app.kubernetes.io/component: pipeline
              app.kubernetes.io/part-of: tendsto
          pvcMount:
          - constant: tendsto-shared
            mountPath: /shared
            pvcNameParameter:
              runtimeValue:
                constant: tendsto-shared
          secretAsEnv:
          - keyToEnv:
            - envVar: TENDSTO_DATABASE_URL
              secretKey: TENDSTO_DATABASE_URL
            - envVar: TENDSTO_REDIS_URL
              secretKey: TENDSTO_REDIS_URL
            optional: false
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
          - keyToEnv:
            - envVar: TENDSTO_OFFLINE_URL
              secretKey: TENDSTO_OFFLINE_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
        exec-train-model-4:
          activeDeadlineSeconds: '43200'
          configMapAsEnv:
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_HOME
              envVar: TENDSTO_HOME
            - configMapKey: TENDSTO_REGISTRY_URL
              envVar: TENDSTO_REGISTRY_URL
            - configMapKey: TENDSTO_TOMBSTONES
              envVar: TENDSTO_TOMBSTONES
            - configMapKey: TENDSTO_WORKSPACE
              envVar: TENDSTO_WORKSPACE
            optional: false
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_CATALOG
              envVar: TENDSTO_CATALOG
            - configMapKey: TENDSTO_RETENTION_DAYS
              envVar: TENDSTO_RETENTION_DAYS
            optional: true
          podMetadata:
            labels:
              app.kubernetes.io/component: pipeline
              app.kubernetes.io/part-of: tendsto
          pvcMount:
          - constant: tendsto-shared
            mountPath: /shared
            pvcNameParameter:
              runtimeValue:
                constant: tendsto-shared
          secretAsEnv:
          - keyToEnv:
            - envVar: TENDSTO_DATABASE_URL
              secretKey: TENDSTO_DATABASE_URL
            - envVar: TENDSTO_REDIS_URL
              secretKey: TENDSTO_REDIS_URL
            optional: false
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
          - keyToEnv:
            - envVar: TENDSTO_OFFLINE_URL
              secretKey: TENDSTO_OFFLINE_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
        exec-train-model-5:
          activeDeadlineSeconds: '43200'
          configMapAsEnv:
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_HOME
              envVar: TENDSTO_HOME
            - configMapKey: TENDSTO_REGISTRY_URL
              envVar: TENDSTO_REGISTRY_URL
            - configMapKey: TENDSTO_TOMBSTONES
              envVar: TENDSTO_TOMBSTONES
            - configMapKey: TENDSTO_WORKSPACE
              envVar: TENDSTO_WORKSPACE
            optional: false
          - configMapName: tendsto-settings
            configMapNameParameter:
              runtimeValue:
                constant: tendsto-settings
            keyToEnv:
            - configMapKey: TENDSTO_CATALOG
              envVar: TENDSTO_CATALOG
            - configMapKey: TENDSTO_RETENTION_DAYS
              envVar: TENDSTO_RETENTION_DAYS
            optional: true
          podMetadata:
            labels:
              app.kubernetes.io/component: pipeline
              app.kubernetes.io/part-of: tendsto
          pvcMount:
          - constant: tendsto-shared
            mountPath: /shared
            pvcNameParameter:
              runtimeValue:
                constant: tendsto-shared
          secretAsEnv:
          - keyToEnv:
            - envVar: TENDSTO_DATABASE_URL
              secretKey: TENDSTO_DATABASE_URL
            - envVar: TENDSTO_REDIS_URL
              secretKey: TENDSTO_REDIS_URL
            optional: false
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
          - keyToEnv:
            - envVar: TENDSTO_OFFLINE_URL
              secretKey: TENDSTO_OFFLINE_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
