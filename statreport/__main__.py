import sys

from statreport.cli import main

sys.exit(main())
