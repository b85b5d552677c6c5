# yaml-language-server: $schema=../../schema/mapwright.schema.json
# A small tea shop. All of its data is invented.
name: shop
