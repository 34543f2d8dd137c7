import sys

from warpcheck.cli import main

sys.exit(main())
