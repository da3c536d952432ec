import pytest
from PySide6.QtCore import QCoreApplication, QSettings, Qt

from desktop.shell.app import set_up
from desktop.shell.window import MainWindow
from tests.desktop.user import User


@pytest.fixture(scope="session")
def application(qapp):
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    set_up(qapp)
    return qapp


@pytest.fixture
def start(application, qtbot, tmp_path):
    """Starts the program, with settings of its own that last for the test."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    crashes = []

    def start(size=(1366, 730), overview=False):
        """Unless the `overview` is wanted, the user goes straight on to the Data page of each table."""
        window = MainWindow()
        if not overview:
            window.context.document.table_added.connect(
                lambda: window.navigator.show_page("Data").data.table.setFocus()
            )
        qtbot.addWidget(window, before_close_func=MainWindow.leave)
        window.context.jobs.crashed.connect(crashes.append)
        if size:
            window.resize(*size)
        window.show()
        application.processEvents()
        return User(qtbot, window)

    start.crashes = crashes
    yield start
    if crashes:
        raise crashes[0]


@pytest.fixture
def user(start):
    return start()


@pytest.fixture
def penguins(user):
    user.click(user.window.start.sample_buttons["penguins.csv"])
    return user
