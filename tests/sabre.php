<?php
// A sabre/dav CalDAV server for `php -S`. tests/sabre.py makes its database and rules.json.

// This version is older than PHP 8, whose notices would end up in the replies.
error_reporting(E_ERROR);
require 'Sabre/autoload.php';

use Sabre\{CalDAV, DAV, DAVACL};

if ($_SERVER['REQUEST_URI'] === '/health') {
    exit;
}
$rules = json_decode(file_get_contents('rules.json'), true);
$database = new PDO('sqlite:sabre.db');
$database->exec('PRAGMA synchronous = OFF');

class Passwords extends DAV\Auth\Backend\AbstractBasic
{
    protected function validateUserPass($name, $password)
    {
        return ($GLOBALS['rules']['passwords'][$name] ?? null) === $password;
    }
}

class Access extends DAVACL\Plugin
{
    // sabre/dav lets everyone who has signed in ask when a calendar is busy.
    public function getACL($node)
    {
        $entries = parent::getACL($node);
        if ($entries === null || $GLOBALS['rules']['free_busy']) {
            return $entries;
        }
        return array_filter($entries, fn ($one) => !str_ends_with($one['privilege'], 'free-busy'));
    }
}

$principals = new DAVACL\PrincipalBackend\PDO($database);
$server = new DAV\Server([
    new CalDAV\Principal\Collection($principals),
    new CalDAV\CalendarRootNode($principals, new CalDAV\Backend\PDO($database)),
]);
$server->setBaseUri('/');
$server->addPlugin(new DAV\Auth\Plugin(new Passwords(), 'tests'));
$server->addPlugin(new Access());
$server->addPlugin(new CalDAV\Plugin());

// Stands in for Nextcloud's limits on new calendars, and for a server that makes none.
if ($_SERVER['REQUEST_METHOD'] === 'MKCALENDAR') {
    $count = $database->query('SELECT count(*) FROM calendars')->fetchColumn();
    if ($count >= $rules['most_calendars']) {
        http_response_code($rules['refusal']);
        exit;
    }
}
$server->exec();
