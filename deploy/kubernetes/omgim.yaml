apiVersion: apps/v1
kind: Deployment
metadata:
  name: omgim
spec:
  selector:
    matchLabels: {app: omgim}
  template:
    metadata:
      labels: {app: omgim}
    spec:
      # A Service named omgim would otherwise set OMGIM_PORT to its own address.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 120
      containers:
        - name: omgim
          image: omgim:0.3.0 # build it, push it, and name it here
          ports:
            - {name: http, containerPort: 8000}
          envFrom: # OMGIM_API_KEYS and any other settings
            - secretRef: {name: omgim, optional: true}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
          lifecycle:
            preStop: # until the Service has stopped sending requests here
              exec: {command: [sleep, "5"]}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory}
---
apiVersion: v1
kind: Service
metadata:
  name: omgim
spec:
  selector: {app: omgim}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: omgim
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: omgim}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
