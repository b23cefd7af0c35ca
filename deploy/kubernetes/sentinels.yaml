apiVersion: v1
kind: Service
metadata:
  name: holdfast-sentinel
spec:
  clusterIP: None
  publishNotReadyAddresses: true # Pods become ready only after they have found each other.
  selector:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/component: sentinel
  ports:
    - {name: resp, port: 26379}
    - {name: raft, port: 27379}
    - {name: http, port: 28379}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: holdfast-sentinel
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: sentinel
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: holdfast-sentinel
spec:
  serviceName: holdfast-sentinel
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: sentinel
  template:
    metadata:
      labels: *labels
    spec:
      enableServiceLinks: false # A Service named holdfast would set HOLDFAST_PORT.
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: *labels
      containers:
        - name: sentinel
          image: holdfast
          args: [sentinel]
          envFrom:
            - configMapRef: {name: holdfast}
            - secretRef: {name: holdfast}
          env:
            - name: POD
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: HOLDFAST_ANNOUNCE
              value: $(POD).holdfast-sentinel.holdfast.svc
          ports:
            - {name: resp, containerPort: 26379}
            - {name: raft, containerPort: 27379}
            - {name: http, containerPort: 28379}
          startupProbe:
            httpGet: {path: /health/live, port: http, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /health/live, port: http, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /health/ready, port: http, scheme: HTTPS}
            periodSeconds: 2
          resources: # No CPU limit: a throttled process looks like a dead one.
            requests: {cpu: 200m, memory: 384Mi}
            limits: {memory: 384Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tls, mountPath: /etc/holdfast, readOnly: true}
            - {name: tmp, mountPath: /tmp} # Native libraries unpack here.
      volumes:
        - {name: tls, secret: {secretName: holdfast-tls, defaultMode: 0440}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
