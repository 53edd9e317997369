from . import circuits as circuits
from . import selection as selection
from . import training as training
