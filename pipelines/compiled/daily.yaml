# PIPELINE DEFINITION
# Name: tendsto-daily
# Description: Mine the people whose data has changed, train the heads that are behind, and tidy.
# Inputs:
#    people_per_shard: int [Default: 10000.0]
components:
  comp-for-loop-1:
    dag:
      tasks:
        mine:
          cachingOptions: {}
          componentRef:
            name: comp-mine
          inputs:
            parameters:
              shard:
                componentInputParameter: pipelinechannel--plan-mining-Output-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 2
          taskInfo:
            name: mine
    inputDefinitions:
      parameters:
        pipelinechannel--plan-mining-Output:
          parameterType: LIST
        pipelinechannel--plan-mining-Output-loop-item:
          parameterType: STRING
  comp-for-loop-2:
    dag:
      tasks:
        train-heads:
          cachingOptions: {}
          componentRef:
            name: comp-train-heads
          inputs:
            parameters:
              device:
                runtimeValue:
                  constant: cuda
              shard:
                componentInputParameter: pipelinechannel--plan-heads-Output-loop-item
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 2
          taskInfo:
            name: train-heads
    inputDefinitions:
      parameters:
        pipelinechannel--plan-heads-Output:
          parameterType: LIST
        pipelinechannel--plan-heads-Output-loop-item:
          parameterType: STRING
  comp-mine:
    executorLabel: exec-mine
    inputDefinitions:
      parameters:
        shard:
          parameterType: STRING
  comp-plan-heads:
    executorLabel: exec-plan-heads
    inputDefinitions:
      parameters:
        people_per_shard:
          parameterType: NUMBER_INTEGER
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
  comp-plan-mining:
    executorLabel: exec-plan-mining
    inputDefinitions:
      parameters:
        people_per_shard:
          parameterType: NUMBER_INTEGER
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
  comp-tidy:
    executorLabel: exec-tidy
  comp-train-heads:
    executorLabel: exec-train-heads
    inputDefinitions:
      parameters:
        device:
          parameterType: STRING
        shard:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-mine:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - mine
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef mine(shard: str) -> None:\n    \"\"\"Mine a shard's people and\
          \ write their features to Feast.\"\"\"\n    from tendsto_components.step\
          \ import report, shard_of, step\n    from tendsto_engine.operations.upkeep\
          \ import forget_old_history, mine_shard\n\n    with step() as engine:\n\
          \        number, shards = shard_of(shard)\n        report(shard, \"mined\"\
          , mine_shard(engine, number, shards))\n        if number == 0:  # Feast\
          \ is open here, and takes seconds to open in a step of its own.\n      \
          \      forget_old_history(engine)\n\n"
        image: tendsto:0.1.0
        resources:
          cpuRequest: 1.0
          memoryLimit: 2.147483648
          memoryRequest: 2.147483648
          resourceCpuRequest: '1'
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 2Gi
    exec-plan-heads:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - plan_heads
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef plan_heads(people_per_shard: int) -> list[str]:\n    \"\"\"The\
          \ shards of heads that have answers to catch up on. With none, no GPU is\
          \ asked for.\"\"\"\n    from tendsto_components.step import say, shards_for,\
          \ step\n    from tendsto_engine.operations.upkeep import count_to_teach\n\
          \n    with step() as engine:\n        say(f\"heads to train: {(people :=\
          \ count_to_teach(engine)):,}\")\n        if engine.models.stale:\n     \
          \       say(\"the preference champion cannot be had, so heads are left as\
          \ they are\")\n        return shards_for(people, people_per_shard)\n\n"
        image: tendsto:0.1.0
        resources:
          cpuRequest: 0.5
          memoryLimit: 1.073741824
          memoryRequest: 1.073741824
          resourceCpuRequest: '0.5'
          resourceMemoryLimit: 1Gi
          resourceMemoryRequest: 1Gi
    exec-plan-mining:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - plan_mining
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef plan_mining(people_per_shard: int) -> list[str]:\n    \"\"\"\
          As many shards as the people with new data fill. There is always a first.\"\
          \"\"\n    from tendsto_components.step import say, shards_for, step\n  \
          \  from tendsto_engine.operations.upkeep import count_to_mine\n\n    with\
          \ step() as engine:\n        say(f\"people to mine: {(people := count_to_mine(engine)):,}\"\
          )\n        return shards_for(max(people, 1), people_per_shard)\n\n"
        image: tendsto:0.1.0
        resources:
          cpuRequest: 0.5
          memoryLimit: 1.073741824
          memoryRequest: 1.073741824
          resourceCpuRequest: '0.5'
          resourceMemoryLimit: 1Gi
          resourceMemoryRequest: 1Gi
    exec-tidy:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - tidy
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef tidy() -> None:\n    \"\"\"Forget old shown lists, and the heads\
          \ of models that are no longer in use.\"\"\"\n    from tendsto_components.step\
          \ import note_finish, say, step\n    from tendsto_engine.operations.upkeep\
          \ import forget_old_records\n\n    with step() as engine:\n        if heads\
          \ := forget_old_records(engine):\n            say(f\"heads of other models\
          \ forgotten: {heads:,}\")\n        note_finish(engine, \"daily\")\n\n"
        image: tendsto:0.1.0
        resources:
          cpuRequest: 0.5
          memoryLimit: 1.073741824
          memoryRequest: 1.073741824
          resourceCpuRequest: '0.5'
          resourceMemoryLimit: 1Gi
          resourceMemoryRequest: 1Gi
    exec-train-heads:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train_heads
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train_heads(shard: str, device: str) -> None:\n    \"\"\"Train\
          \ a shard's heads as one tensor computation.\"\"\"\n    from tendsto_components.step\
          \ import report, shard_of, step\n    from tendsto_engine.operations.upkeep\
          \ import teach_shard\n\n    with step() as engine:\n        report(shard,\
          \ \"trained the heads of\", teach_shard(engine, *shard_of(shard), device))\n\
          \n"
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
pipelineInfo:
  description: Mine the people whose data has changed, train the heads that are behind,
    and tidy.
  name: tendsto-daily
root:
  dag:
    tasks:
      for-loop-1:
        componentRef:
          name: comp-for-loop-1
        dependentTasks:
        - plan-mining
        inputs:
          parameters:
            pipelinechannel--plan-mining-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: plan-mining
        iteratorPolicy:
          parallelismLimit: 16
        parameterIterator:
          itemInput: pipelinechannel--plan-mining-Output-loop-item
          items:
            inputParameter: pipelinechannel--plan-mining-Output
        taskInfo:
          name: for-loop-1
      for-loop-2:
        componentRef:
          name: comp-for-loop-2
        dependentTasks:
        - plan-heads
        inputs:
          parameters:
            pipelinechannel--plan-heads-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: plan-heads
        iteratorPolicy:
          parallelismLimit: 16
        parameterIterator:
          itemInput: pipelinechannel--plan-heads-Output-loop-item
          items:
            inputParameter: pipelinechannel--plan-heads-Output
        taskInfo:
          name: for-loop-2
      plan-heads:
        cachingOptions: {}
        componentRef:
          name: comp-plan-heads
        inputs:
          parameters:
            people_per_shard:
              componentInputParameter: people_per_shard
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: plan-heads
      plan-mining:
        cachingOptions: {}
        componentRef:
          name: comp-plan-mining
        inputs:
          parameters:
            people_per_shard:
              componentInputParameter: people_per_shard
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: plan-mining
      tidy:
        cachingOptions: {}
        componentRef:
          name: comp-tidy
        dependentTasks:
        - for-loop-1
        - for-loop-2
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: tidy
  inputDefinitions:
    parameters:
      people_per_shard:
        defaultValue: 10000.0
        isOptional: true
        parameterType: NUMBER_INTEGER
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-mine:
          activeDeadlineSeconds: '14400'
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
        exec-plan-heads:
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
        exec-plan-mining:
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
        exec-tidy:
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
        exec-train-heads:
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
