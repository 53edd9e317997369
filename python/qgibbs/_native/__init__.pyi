from . import circuits as circuits
from . import commands as commands
from . import selection as selection
from . import training as training
