# The records, and the history of the features. One instance, with no failover.
apiVersion: v1
kind: Service
metadata:
  name: tendsto-postgres
spec:
  selector:
    app.kubernetes.io/part-of: tendsto
    app.kubernetes.io/component: postgres
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tendsto-postgres
spec:
  serviceName: tendsto-postgres
  selector:
    matchLabels:
      app.kubernetes.io/part-of: tendsto
      app.kubernetes.io/component: postgres
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: tendsto
        app.kubernetes.io/component: postgres
        sidecar.istio.io/inject: "false"
    spec:
      serviceAccountName: tendsto
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 120
      containers:
        - name: postgres
          image: postgres:15-bookworm
          args:
            - postgres
            # A server has two pools of at most 24. The rest is for the pipelines.
            - --max_connections=600
            - --shared_buffers=1GB
            # Most of the log is images of pages that were first changed after a checkpoint.
            - --wal_compression=lz4
            # By default a failed statement is logged, with the key or the row that it failed on.
            - --log_error_verbosity=terse
            - --log_min_error_statement=panic
          env:
            - {name: PGDATA, value: /var/lib/postgresql/data/cluster}
          envFrom:
            - secretRef: {name: tendsto-postgres}
          ports:
            - {name: postgres, containerPort: 5432}
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          # Over TCP, which stays closed while the image initialises the volume.
          readinessProbe:
            exec: {command: [pg_isready, --host=127.0.0.1, --username=postgres]}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: init, mountPath: /docker-entrypoint-initdb.d}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: shm, mountPath: /dev/shm}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: init
          configMap: {name: tendsto-postgres-init}
        - name: socket
          emptyDir: {}
        - name: shm
          emptyDir: {medium: Memory}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
