# It holds health data. Give it an encrypted class that does not fail with the stores' own.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tendsto-backups
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 100Gi}
