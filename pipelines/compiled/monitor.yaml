# PIPELINE DEFINITION
# Name: tendsto-monitor
# Description: Look for a change of taste, and retrain the preference model if there is one.
# Inputs:
#    day: str [Default: '']
#    preset: str [Default: 'full']
components:
  comp-check-drift:
    executorLabel: exec-check-drift
    inputDefinitions:
      parameters:
        day:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-condition-1:
    dag:
      tasks:
        retrain:
          cachingOptions: {}
          componentRef:
            name: comp-retrain
          inputs:
            parameters:
              day:
                componentInputParameter: pipelinechannel--check-drift-Output
              device:
                runtimeValue:
                  constant: cuda
              preset:
                componentInputParameter: pipelinechannel--preset
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 72000s
            maxRetryCount: 2
          taskInfo:
            name: retrain
    inputDefinitions:
      parameters:
        pipelinechannel--check-drift-Output:
          parameterType: STRING
        pipelinechannel--preset:
          parameterType: STRING
  comp-retrain:
    executorLabel: exec-retrain
    inputDefinitions:
      parameters:
        day:
          parameterType: STRING
        device:
          parameterType: STRING
        preset:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-check-drift:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - check_drift
        - --disable_artifact_previews
        command:
        - python3
        - -m
        - tendsto_components.retry
        - '2'
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef check_drift(day: str) -> str:\n    \"\"\"The day that was checked,\
          \ by default yesterday, if it calls for retraining. Else `no`.\"\"\"\n \
          \   from tendsto_components.step import day_of, note_finish, say, step\n\
          \    from tendsto_engine.lifecycle.watch import check_tastes\n\n    with\
          \ step() as engine:\n        verdict, page = check_tastes(engine, day_of(day,\
          \ days_ago=1))\n        say(f\"up to {verdict.day}: {verdict.reason}\" +\
          \ (f\"; see {page}\" if page else \"\"))\n        note_finish(engine, \"\
          monitor\")\n        return str(verdict.day) if verdict.retrain else \"no\"\
          \n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '1'
        - name: NUMBA_NUM_THREADS
          value: '1'
        - name: POLARS_MAX_THREADS
          value: '1'
        image: tendsto:0.1.0
        resources:
          cpuLimit: 1.0
          cpuRequest: 1.0
          memoryLimit: 2.147483648
          memoryRequest: 2.147483648
          resourceCpuLimit: '1'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 2Gi
    exec-retrain:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - retrain
        - --disable_artifact_previews
        command:
        - python3
        - -m
        - tendsto_components.retry
        - '2'
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef retrain(day: str, preset: str, device: str) -> None:\n    \"\"\
          \"Train the shared preference model. If this fails, the next run's check\
          \ fires again.\"\"\"\n    from tendsto.model import Terms\n    from tendsto_components.step\
          \ import day_of, say, step\n    from tendsto_engine.lifecycle.contest import\
          \ run_contest\n    from tendsto_engine.lifecycle.watch import move_reference\n\
          \n    with step() as engine:\n        terms = Terms(day=day_of(day), preset=preset,\
          \ device=device)\n        outcome = run_contest(engine, \"preference\",\
          \ terms)\n        say(f\"preference: {outcome.reason}\")\n        if outcome.version:\n\
          \            move_reference(engine, terms.day)\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '2'
        - name: NUMBA_NUM_THREADS
          value: '2'
        - name: POLARS_MAX_THREADS
          value: '2'
        image: tendsto:0.1.0-cuda
        resources:
          accelerator:
            count: '1'
            resourceCount: '1'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuLimit: 2.0
          cpuRequest: 2.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuLimit: '2'
          resourceCpuRequest: '2'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
pipelineInfo:
  description: Look for a change of taste, and retrain the preference model if there
    is one.
  name: tendsto-monitor
root:
  dag:
    tasks:
      check-drift:
        cachingOptions: {}
        componentRef:
          name: comp-check-drift
        inputs:
          parameters:
            day:
              componentInputParameter: day
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 72000s
          maxRetryCount: 2
        taskInfo:
          name: check-drift
      condition-1:
        componentRef:
          name: comp-condition-1
        dependentTasks:
        - check-drift
        inputs:
          parameters:
            pipelinechannel--check-drift-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: check-drift
            pipelinechannel--preset:
              componentInputParameter: preset
        taskInfo:
          name: tastes-changed
        triggerPolicy:
          condition: inputs.parameter_values['pipelinechannel--check-drift-Output']
            != 'no'
  inputDefinitions:
    parameters:
      day:
        defaultValue: ''
        isOptional: true
        parameterType: STRING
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
        exec-check-drift:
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
            optional: true
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: tendsto-registry
            secretNameParameter:
              runtimeValue:
                constant: tendsto-registry
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-retrain:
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
            optional: true
            secretName: tendsto-stores
            secretNameParameter:
              runtimeValue:
                constant: tendsto-stores
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: tendsto-registry
            secretNameParameter:
              runtimeValue:
                constant: tendsto-registry
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
          tolerations:
          - key: nvidia.com/gpu
            operator: Exists
    pipelineConfig:
      activeDeadlineSeconds: 72000
