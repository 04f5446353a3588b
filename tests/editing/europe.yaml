inputSet:
  name: Europe
  identifier: europe
  orgIdentifier: acme
  projectIdentifier: shop
  pipeline:
    identifier: nightly
    variables:
      - {name: zone, type: String, value: north}
