# Written by `mapwright certify`. Commit this folder, and do not edit it.
format: 1
number: 1
by: finance
at: 2027-01-04T17:45:37.855Z
fingerprints:
  dw.copy: 6b32d8307d3b7e126b6338359a448030
  dw.sales: 8cc0a7e017bd7ea59a0bbab0435f68ee
checksum: 53afeedf136347a4ce54956e8c65d0734e08e56d068e43bb02ee8b5765ada648
