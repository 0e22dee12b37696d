apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - shared.yaml
  - rbac.yaml
  - migrate.yaml
  - runtime.yaml
  - server.yaml
  - mlflow.yaml
  - network.yaml
  - console.yaml
configMapGenerator:
  - name: tendsto-mlflow-login
    files: [login.ini]
