password: canary
