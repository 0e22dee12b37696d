apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: tendsto
  labels:
    release: kube-prometheus-stack  # That chart heeds only what bears the name of its release.
spec:
  selector:
    matchLabels:
      app.kubernetes.io/part-of: tendsto
      app.kubernetes.io/component: server
  # The alerts select job="tendsto". KServe's `app` label tells InferenceServices apart.
  jobLabel: app.kubernetes.io/part-of
  podTargetLabels: [app]
  podMetricsEndpoints:
    - port: metrics
