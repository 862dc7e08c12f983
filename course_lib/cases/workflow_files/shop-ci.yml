name: Shop CI
on: [push, pull_request]

jobs:
  lint:
    runs-on: ubuntu-latest
    steps: [run: make lint]
  build:
    runs-on: ubuntu-latest
    steps: [run: make build]
  unit:
    needs: lint
    runs-on: ubuntu-latest
    steps: [run: make unit]
  browser:
    needs: build
    runs-on: ubuntu-latest
    steps: [run: make browser]
  docs:
    needs: build
    runs-on: ubuntu-latest
    steps: [run: make docs]
  deploy:
    needs: [unit, browser, docs]
    runs-on: ubuntu-latest
    steps: [run: make deploy]
