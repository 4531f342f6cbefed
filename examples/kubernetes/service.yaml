# Two replicas of the service on one PostgreSQL database. ../../docs/hub.md names their secrets.
apiVersion: apps/v1
kind: Deployment
metadata: {name: edurouter}
spec:
  replicas: 2
  selector: {matchLabels: {app: edurouter}}
  template:
    metadata:
      labels: {app: edurouter, hub.jupyter.org/network-access-hub: "true"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 200 # running turns finish first
      securityContext: {runAsNonRoot: true, fsGroup: 1000}
      containers:
        - name: edurouter
          image: registry.example.edu/edurouter-service:1
          ports: [{containerPort: 8765}]
          envFrom: [{secretRef: {name: edurouter-keys}}]
          env:
            - {name: JUPYTERHUB_SERVICE_NAME, value: edurouter}
            - {name: JUPYTERHUB_API_URL, value: "http://hub:8081/hub/api"}
            - name: JUPYTERHUB_API_TOKEN
              valueFrom: {secretKeyRef: {name: edurouter-hub, key: token}}
            - name: EDUROUTER_DB # required, or each replica would keep budgets of its own
              valueFrom: {secretKeyRef: {name: edurouter-db, key: url}}
          readinessProbe:
            httpGet: {path: /services/edurouter/healthz, port: 8765}
          volumeMounts: [{name: course, mountPath: /course, readOnly: true}]
      volumes:
        - name: course
          persistentVolumeClaim: {claimName: edurouter-course, readOnly: true}
---
apiVersion: v1
kind: Service
metadata: {name: edurouter}
spec:
  selector: {app: edurouter}
  ports: [{port: 8765}]
  sessionAffinity: ClientIP # a sign-in to the console must end on the replica where it began
