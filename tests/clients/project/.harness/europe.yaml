inputSet:
  name: europe
  identifier: europe
  orgIdentifier: acme
  projectIdentifier: storefront
  pipeline:
    identifier: smoke
    variables:
      - {name: region, type: String, value: eu-west-1}
